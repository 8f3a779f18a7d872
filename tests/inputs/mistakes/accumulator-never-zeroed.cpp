// Mistake: The kernel adds into a new buffer that is assumed to start at zero.
// Expect: The kernel reads argument 1, whose buffer was never written, and a new buffer's contents are undefined.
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
    "__kernel void add_into(__global const int *in, __global int *total) {\n"
    "  total[get_global_id(0)] += in[get_global_id(0)];\n"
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
    cl_kernel kernel = clCreateKernel(program, "add_into", &err);
    CHECK(err);
    const size_t n = 256, bytes = n * sizeof(int);
    std::vector<int> values(n, 5), result(n, 0);
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes, values.data(), &err);
    CHECK(err);
#ifdef FIXED
    cl_mem total = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, result.data(), &err);
#else
    cl_mem total = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &err);            // <-- here
#endif
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(in), &in));
    CHECK(clSetKernelArg(kernel, 1, sizeof(total), &total));
#ifdef FIXED
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr));
#else
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr)); // <-- here
#endif
    CHECK(clEnqueueReadBuffer(queue, total, CL_TRUE, 0, bytes, result.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != 5;
    }
    CHECK(clReleaseMemObject(in));
    CHECK(clReleaseMemObject(total));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
