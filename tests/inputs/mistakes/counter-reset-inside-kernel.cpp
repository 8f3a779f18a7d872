// Mistake: Work-item 0 zeroes the counter in the same launch in which every work-item increments it.
// Expect: The plain write to counter[0] races with the atomic increments of other work-items.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                             \
    do {                                                                        \
        cl_int e_ = (call);                                                     \
        if (e_ != CL_SUCCESS) {                                                 \
            std::fprintf(stderr, "OpenCL error %d at line %d\n", e_, __LINE__); \
            std::exit(1);                                                       \
        }                                                                       \
    } while (0)

static const char* source =
    "__kernel void tally(__global int *counter) {\n"
#ifndef FIXED
    "  if (get_global_id(0) == 0) counter[0] = 0;\n" // <-- here
#endif
    "  atomic_inc(counter);\n"
    "}\n";

int main() {
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, nullptr));
    cl_device_id device;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_int err;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &err);
    CHECK(err);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &err);
    CHECK(err);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &err);
    CHECK(err);
    CHECK(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "tally", &err);
    CHECK(err);
    const size_t n = 4096, local = 64;
    cl_int total = 0;
    cl_mem counter = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof(total), &total, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(counter), &counter));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, &local, 0, nullptr, nullptr));
    CHECK(clEnqueueReadBuffer(queue, counter, CL_TRUE, 0, sizeof(total), &total, 0, nullptr, nullptr));
    int wrong = total != (cl_int)n;
    CHECK(clReleaseMemObject(counter));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
