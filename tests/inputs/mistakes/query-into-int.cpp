// Mistake: The work-group size limit, a size_t, is queried into an int.
// Expect: CL_DEVICE_MAX_WORK_GROUP_SIZE is a size_t of 8 bytes and only 4 were supplied.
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
#ifdef FIXED
    size_t limit = 0;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(size_t), &limit, nullptr));
#else
    int limit = 0;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(int), &limit, nullptr)); // <-- here
#endif
    std::printf("work-group limit: %zu\n", (size_t)limit);
    int wrong = limit == 0;
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
