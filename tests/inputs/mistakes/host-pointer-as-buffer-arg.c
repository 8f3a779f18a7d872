// Mistake: A pointer to host memory is passed where the kernel needs a buffer object.
// Expect: Argument 0 is a __global pointer and the value passed is not a cl_mem.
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
    "__kernel void bump(__global int *data) { data[get_global_id(0)] += 1; }\n";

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
    cl_kernel kernel = clCreateKernel(program, "bump", &err);
    CHECK(err);
    const size_t n = 256, bytes = n * sizeof(int);
    int* values = calloc(n, sizeof(int));
    if (!values) {
        return 1;
    }
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, values, &err);
    CHECK(err);
#ifdef FIXED
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &data));
#else
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &values)); // <-- here
#endif
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes, values, 0, NULL, NULL));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += values[i] != 1;
    }
    free(values);
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
