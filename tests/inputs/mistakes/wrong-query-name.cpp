// Mistake: CL_DEVICE_IMAGE_SUPPORT is queried into a size_t in the belief that it gives the work-group size limit.
// Expect: CL_DEVICE_IMAGE_SUPPORT is a 4-byte cl_bool but an 8-byte variable was supplied, so the name or the type is wrong.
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
    size_t group_limit = 0;
#ifdef FIXED
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof(group_limit), &group_limit, nullptr));
#else
    CHECK(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof(group_limit), &group_limit, nullptr)); // <-- here
#endif
    std::printf("up to %zu work-items in a group\n", group_limit);
    int wrong = group_limit < 2;
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
