// Mistake: An int is passed for a float kernel parameter, which has the same size.
// Expect: Argument 1 is a float but its bytes look like the integer 3 (about 4e-45 as a float).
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
    "__kernel void shift(__global float *data, float amount) { data[get_global_id(0)] += amount; }\n";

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
    cl_kernel kernel = clCreateKernel(program, "shift", &err);
    CHECK(err);
    const size_t n = 64, bytes = n * sizeof(float);
    std::vector<float> values(n, 1.0f);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, values.data(), &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(data), &data));
#ifdef FIXED
    cl_float amount = 3;
    CHECK(clSetKernelArg(kernel, 1, sizeof(amount), &amount));
#else
    cl_int amount = 3;
    CHECK(clSetKernelArg(kernel, 1, sizeof(amount), &amount)); // <-- here
#endif
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, nullptr));
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += values[i] != 4.0f;
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
