// Mistake: A host pointer is given to clCreateBuffer without a flag that says what to do with it.
// Expect: A host pointer needs CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR.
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
    float sent[4] = {1, 2, 3, 4}, received[4] = {};
#ifdef FIXED
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof(sent), sent, &err);
#else
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(sent), sent, &err); // <-- here
#endif
    CHECK(err);
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof(received), received, 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < 4; i++) {
        wrong += received[i] != sent[i];
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
