// Mistake: The second input buffer is created but its data is never copied to the device.
// Expect: Argument 1 is a read-only buffer that nothing has written.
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
    "__kernel void add(__global const float *a, __global const float *b, __global float *sum) {\n"
    "  int i = get_global_id(0);\n"
    "  sum[i] = a[i] + b[i];\n"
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
    cl_kernel kernel = clCreateKernel(program, "add", &err);
    CHECK(err);
    const size_t n = 128, bytes = n * sizeof(float);
    std::vector<float> host_a(n, 1.0f), host_b(n, 2.0f), result(n);
    cl_mem a = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, nullptr, &err);
    CHECK(err);
    cl_mem b = clCreateBuffer(context, CL_MEM_READ_ONLY, bytes, nullptr, &err);
    CHECK(err);
    cl_mem sum = clCreateBuffer(context, CL_MEM_WRITE_ONLY, bytes, nullptr, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(a), &a));
    CHECK(clSetKernelArg(kernel, 1, sizeof(b), &b));
    CHECK(clSetKernelArg(kernel, 2, sizeof(sum), &sum));
    CHECK(clEnqueueWriteBuffer(queue, a, CL_TRUE, 0, bytes, host_a.data(), 0, nullptr, nullptr));
#ifdef FIXED
    CHECK(clEnqueueWriteBuffer(queue, b, CL_TRUE, 0, bytes, host_b.data(), 0, nullptr, nullptr));
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr));
#else
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr)); // <-- here
#endif
    CHECK(clEnqueueReadBuffer(queue, sum, CL_TRUE, 0, bytes, result.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += result[i] != 3.0f;
    }
    CHECK(clReleaseMemObject(a));
    CHECK(clReleaseMemObject(b));
    CHECK(clReleaseMemObject(sum));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
