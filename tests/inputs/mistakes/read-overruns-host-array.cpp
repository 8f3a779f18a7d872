// Mistake: The whole buffer is read into a host array that has room for only the first row.
// Expect: The read writes 4096 bytes into a host allocation of 128 bytes.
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
    const size_t width = 32, height = 32;
    std::vector<int> image(width * height, 0x01010101);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, image.size() * sizeof(int), image.data(), &err);
    CHECK(err);
    std::vector<int> first_row(width);
#ifdef FIXED
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, width * sizeof(int), first_row.data(), 0, nullptr, nullptr));
#else
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, width * height * sizeof(int), first_row.data(), 0, nullptr, nullptr)); // <-- here
#endif
    int wrong = 0;
    for (size_t i = 0; i < width; i++) {
        wrong += first_row[i] != image[i];
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
