// Mistake: A buffer object is passed for a __local parameter.
// Expect: Argument 1 is __local, so it takes a size in bytes and a null value, not a buffer.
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
    "__kernel void rotate_left(__global int *data, __local int *tile) {\n"
    "  int l = get_local_id(0);\n"
    "  tile[l] = data[l];\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  data[l] = tile[(l + 1) % get_local_size(0)];\n"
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
    cl_kernel kernel = clCreateKernel(program, "rotate_left", &err);
    CHECK(err);
    const size_t n = 8;
    int values[n] = {0, 1, 2, 3, 4, 5, 6, 7};
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof(values), values, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(data), &data));
#ifdef FIXED
    CHECK(clSetKernelArg(kernel, 1, sizeof(values), nullptr));
#else
    CHECK(clSetKernelArg(kernel, 1, sizeof(cl_mem), &data)); // <-- here
#endif
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, &n, 0, nullptr, nullptr));
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof(values), values, 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += values[i] != (int)((i + 1) % n);
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
