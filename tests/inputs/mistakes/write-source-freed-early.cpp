// Mistake: A non-blocking write takes its data from a vector that is destroyed as soon as the call returns.
// Expect: The host memory of this write was freed or changed before the write was known to be complete.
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

static void upload(cl_command_queue queue, cl_mem buffer, size_t n, int value) {
    std::vector<int> staging(n, value);
#ifdef FIXED
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, n * sizeof(int), staging.data(), 0, nullptr, nullptr));
#else
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, n * sizeof(int), staging.data(), 0, nullptr, nullptr)); // <-- here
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
    const size_t n = 1024;
    std::vector<int> result(n);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE, n * sizeof(int), nullptr, &err);
    CHECK(err);
    upload(queue, data, n, 7);
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, n * sizeof(int), result.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != 7;
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
