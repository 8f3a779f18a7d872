// Mistake: A function creates a kernel object each time it is called and never releases it.
// Expect: Three kernels created at this line were never released, and the program and context are not blamed.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <cstdio>
#include <cstdlib>
#include <vector>

#define CHECK(call)                                                             \
    do {                                                                        \
        cl_int e_ = (call);                                                     \
        if (e_ != CL_SUCCESS) {                                                 \
            std::fprintf(stderr, "OpenCL error %d at line %d\n", e_, __LINE__); \
            std::exit(1);                                                       \
        }                                                                       \
    } while (0)

static const char* source =
    "__kernel void twice(__global int *data) { data[get_global_id(0)] *= 2; }\n";

static void double_all(cl_command_queue queue, cl_program program, cl_mem data, size_t n) {
    cl_int err;
#ifdef FIXED
    cl_kernel kernel = clCreateKernel(program, "twice", &err);
#else
    cl_kernel kernel = clCreateKernel(program, "twice", &err); // <-- here
#endif
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(data), &data));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr));
#ifdef FIXED
    CHECK(clReleaseKernel(kernel));
#endif
}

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
    const size_t n = 64;
    std::vector<int> values(n, 1);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, n * sizeof(int), values.data(), &err);
    CHECK(err);
    for (int round = 0; round < 3; round++) {
        double_all(queue, program, data, n);
    }
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, n * sizeof(int), values.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += values[i] != 8;
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
