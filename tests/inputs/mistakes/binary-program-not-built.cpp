// Mistake: A program made from a binary is used without clBuildProgram.
// Expect: The program was never built, and clBuildProgram is required for binaries too.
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
    "__kernel void one(__global int *out) { out[0] = 1; }\n";

int main() {
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, nullptr));
    cl_device_id device;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_int err;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &err);
    CHECK(err);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &err);
    CHECK(err);
    CHECK(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
    size_t size = 0;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, nullptr));
    std::vector<unsigned char> binary(size);
    unsigned char* target = binary.data();
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(target), &target, nullptr));

    const unsigned char* bytes = binary.data();
    cl_program loaded = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &err);
    CHECK(err);
#ifdef FIXED
    CHECK(clBuildProgram(loaded, 1, &device, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(loaded, "one", &err);
#else
    cl_kernel kernel = clCreateKernel(loaded, "one", &err); // <-- here
#endif
    CHECK(err);
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(loaded));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseContext(context));
    std::printf("kernel loaded from a binary\n");
    return 0;
}
