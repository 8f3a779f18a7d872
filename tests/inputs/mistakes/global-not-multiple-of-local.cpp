// Mistake: The global size 1000 is not a multiple of the local size 64.
// Expect: 1000 is not divisible by 64, so round the global size up to 1024 or pass no local size.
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
    "__kernel void number(__global int *out, int n) {\n"
    "  int i = get_global_id(0);\n"
    "  if (i < n) out[i] = i;\n"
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
    cl_kernel kernel = clCreateKernel(program, "number", &err);
    CHECK(err);
    const cl_int n = 1000;
    std::vector<int> result(n);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, n * sizeof(int), nullptr, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(out), &out));
    CHECK(clSetKernelArg(kernel, 1, sizeof(n), &n));
    const size_t local = 64;
#ifdef FIXED
    const size_t global = (n + local - 1) / local * local;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr));
#else
    const size_t global = n;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &global, &local, 0, nullptr, nullptr)); // <-- here
#endif
    CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, n * sizeof(int), result.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < result.size(); i++) {
        wrong += result[i] != (int)i;
    }
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
