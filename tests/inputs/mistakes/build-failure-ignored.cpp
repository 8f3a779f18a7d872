// Mistake: The kernel does not compile (a misspelt qualifier) and the program carries on as if it had.
// Expect: The build failed here, with the compiler's log shown, and the later clCreateKernel error is only a consequence.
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

static const char* source =
#ifdef FIXED
    "__kernel void count_up(__global int *out) {\n"
#else
    "__kernel void count_up(__globl int *out) {\n"                  // <-- here
#endif
    "  out[get_global_id(0)] = get_global_id(0);\n"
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
#ifdef FIXED
    CHECK(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
#else
    clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr); // <-- here
#endif
    cl_kernel kernel = clCreateKernel(program, "count_up", &err);
    CHECK(err);
    const size_t n = 64;
    int result[n] = {};
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(result), nullptr, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(out), &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr));
    CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(result), result, 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != (int)i;
    }
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
