// Mistake: The size of the fill is given in elements, so only the first quarter of the buffer is filled.
// Expect: Only 256 of the buffer's 1024 bytes were ever written, and the size of a fill is in bytes.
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
    const size_t n = 256;
    std::vector<cl_int> result(n);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE, n * sizeof(cl_int), nullptr, &err);
    CHECK(err);
    const cl_int value = 42;
#ifdef FIXED
    CHECK(clEnqueueFillBuffer(queue, data, &value, sizeof(value), 0, n * sizeof(value), 0, nullptr, nullptr));
#else
    CHECK(clEnqueueFillBuffer(queue, data, &value, sizeof(value), 0, n, 0, nullptr, nullptr)); // <-- here
#endif
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, n * sizeof(cl_int), result.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != value;
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
