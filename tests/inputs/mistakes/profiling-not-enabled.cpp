// Mistake: Event times are queried on a queue created without CL_QUEUE_PROFILING_ENABLE.
// Expect: The event's queue was created without the profiling flag, naming where it was created.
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
#ifdef FIXED
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &err);
#else
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &err);                            // <-- here
#endif
    CHECK(err);
    std::vector<char> bytes(4096, 1);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes.size(), nullptr, &err);
    CHECK(err);
    cl_event copied;
    CHECK(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, bytes.size(), bytes.data(), 0, nullptr, &copied));
    CHECK(clWaitForEvents(1, &copied));
    cl_ulong start = 0, end = 0;
#ifdef FIXED
    CHECK(clGetEventProfilingInfo(copied, CL_PROFILING_COMMAND_START, sizeof(start), &start, nullptr));
#else
    CHECK(clGetEventProfilingInfo(copied, CL_PROFILING_COMMAND_START, sizeof(start), &start, nullptr)); // <-- here
#endif
    CHECK(clGetEventProfilingInfo(copied, CL_PROFILING_COMMAND_END, sizeof(end), &end, nullptr));
    std::printf("the copy took %llu ns\n", (unsigned long long)(end - start));
    CHECK(clReleaseEvent(copied));
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    return 0;
}
