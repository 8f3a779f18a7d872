// Mistake: The scratch buffer's size is given as a number of floats instead of a number of bytes.
// Expect: The buffer holds 256 bytes but 256 work-items each use one float of it, so multiply by sizeof(float).
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                                        \
    do {                                                                   \
        cl_int e_ = (call);                                                \
        if (e_ != CL_SUCCESS) {                                            \
            fprintf(stderr, "OpenCL error %d at line %d\n", e_, __LINE__); \
            exit(1);                                                       \
        }                                                                  \
    } while (0)

static const char* source =
    "__kernel void square_plus_one(__global float *scratch, __global float *out) {\n"
    "  int i = get_global_id(0);\n"
    "  scratch[i] = (float)(i * i);\n"
    "  out[i] = scratch[i] + 1.0f;\n"
    "}\n";

int main(void) {
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    cl_device_id device;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_int err;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    CHECK(err);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &err);
    CHECK(err);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &err);
    CHECK(err);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "square_plus_one", &err);
    CHECK(err);
    float result[256];
    const size_t n = 256;
#ifdef FIXED
    cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, n * sizeof(float), NULL, &err);
#else
    cl_mem scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, n, NULL, &err); // <-- here
#endif
    CHECK(err);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(result), NULL, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(scratch), &scratch));
    CHECK(clSetKernelArg(kernel, 1, sizeof(out), &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(result), result, 0, NULL, NULL));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != (float)(i * i + 1);
    }
    CHECK(clReleaseMemObject(scratch));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
