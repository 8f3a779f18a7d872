// Mistake: A barrier sits in a branch that only half of the work-group enters.
// Expect: Only 32 of the 64 work-items reach this barrier.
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
    "__kernel void fold(__global const int *in, __global int *out) {\n"
    "  __local int tile[64];\n"
    "  int l = get_local_id(0);\n"
    "  tile[l] = in[l];\n"
#ifdef FIXED
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
#endif
    "  if (l < 32) {\n"
#ifndef FIXED
    "    barrier(CLK_LOCAL_MEM_FENCE);\n" // <-- here
#endif
    "    out[l] = tile[l] + tile[l + 32];\n"
    "  }\n"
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
    cl_kernel kernel = clCreateKernel(program, "fold", &err);
    CHECK(err);
    const size_t n = 64;
    int values[n], result[n / 2];
    for (size_t i = 0; i < n; i++) {
        values[i] = (int)i;
    }
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, sizeof(values), values, &err);
    CHECK(err);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(result), nullptr, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(in), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(out), &out));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, &n, 0, nullptr, nullptr));
    CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(result), result, 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n / 2; i++) {
        wrong += result[i] != 2 * (int)i + 32;
    }
    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
