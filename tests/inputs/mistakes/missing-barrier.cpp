// Mistake: One work-item overwrites a __local value that the others read, with no barrier in between.
// Expect: There is a read-write race on the __local variable base, so add a barrier before the write.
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
    "__kernel void offsets(__global int *out) {\n"
    "  __local int base;\n"
    "  int l = get_local_id(0);\n"
    "  if (l == 0) base = 100;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
#ifdef FIXED
    "  out[l] = base + l;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  if (l == 0) base = 200;\n"
#else
    "  out[l] = base + l;\n"      // <-- here
    "  if (l == 0) base = 200;\n" // <-- here
#endif
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[l] += base;\n"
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
    CHECK(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "offsets", &err);
    CHECK(err);
    const size_t n = 64;
    int result[n];
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(result), nullptr, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(out), &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, &n, 0, nullptr, nullptr));
    CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(result), result, 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != 300 + (int)i;
    }
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
