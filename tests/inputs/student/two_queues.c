// Uploads in one queue and computes in another, and leaks a buffer. With an argument, it goes on to
// make that many calls that differ from each other, and as many again in a loop that repeats.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdlib.h>

// </code><script>document.title = "markup ran"</script>
static const char* source = "__kernel void add(__global int* v, int k) { v[get_global_id(0)] += k; }";

int main(int argc, char** argv) {
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue uploads = clCreateCommandQueue(context, device, 0, NULL);
    cl_command_queue work = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    clBuildProgram(program, 1, &device, "-DTAG=<b>", NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "add", NULL);

    cl_int values[256] = {0};
    const cl_int amount = 7;
    const size_t global = 256;
    const size_t local = 64;
    cl_event written;
    cl_event computed;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);
    clEnqueueWriteBuffer(uploads, buffer, CL_FALSE, 0, sizeof values, values, 0, NULL, &written);
    clFlush(uploads);
    clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    clSetKernelArg(kernel, 1, sizeof amount, &amount);
    clEnqueueNDRangeKernel(work, kernel, 1, NULL, &global, &local, 1, &written, &computed);
    clFlush(work);
    clEnqueueReadBuffer(uploads, buffer, CL_TRUE, 0, sizeof values, values, 1, &computed, NULL);
    clFinish(work);

    const long more = argc > 1 ? strtol(argv[1], NULL, 10) : 0;
    for (cl_int i = 0; i < more; ++i) {
        clSetKernelArg(kernel, 1, sizeof i, &i);
    }
    for (long i = 0; i < more / 2; ++i) {
        clRetainKernel(kernel);
        clReleaseKernel(kernel);
    }
    clReleaseEvent(written);
    clReleaseEvent(computed);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(work);
    clReleaseCommandQueue(uploads);
    clReleaseContext(context);
    return values[255] == amount ? 0 : 1;
}
