// Mistake: A buffer is released by hand although its owner releases it again in its destructor.
// Expect: The buffer was released twice, naming both places.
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

struct OwnedBuffer {
    cl_mem handle;
    ~OwnedBuffer() {
        CHECK(clReleaseMemObject(handle)); // <-- here
    }
};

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
    int sent[4] = {1, 2, 3, 4}, received[4] = {};
    {
        cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof(sent), sent, &err);
        CHECK(err);
        OwnedBuffer owner{data};
        CHECK(clEnqueueReadBuffer(queue, owner.handle, CL_TRUE, 0, sizeof(received), received, 0, nullptr, nullptr));
        CHECK(clFinish(queue));
#ifndef FIXED
        CHECK(clReleaseMemObject(data)); // <-- here
#endif
    }
    int wrong = 0;
    for (size_t i = 0; i < 4; i++) {
        wrong += received[i] != sent[i];
    }
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
