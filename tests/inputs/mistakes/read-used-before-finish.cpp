// Mistake: The result of a non-blocking read is used before anything waits for the read.
// Expect: The host array was used while this read was still pending, so block or call clFinish first.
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
    "__kernel void triple(__global int *out) {\n"
    "  int i = get_global_id(0);\n"
    "  out[i] = 3 * i;\n"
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
    cl_kernel kernel = clCreateKernel(program, "triple", &err);
    CHECK(err);
    const size_t n = 1024;
    std::vector<int> result(n, -1);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, n * sizeof(int), nullptr, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(out), &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr));
#ifdef FIXED
    CHECK(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, n * sizeof(int), result.data(), 0, nullptr, nullptr));
    CHECK(clFinish(queue));
#else
    CHECK(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, n * sizeof(int), result.data(), 0, nullptr, nullptr)); // <-- here
#endif
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != 3 * (int)i;
    }
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
