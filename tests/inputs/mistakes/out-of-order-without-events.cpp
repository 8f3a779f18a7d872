// Mistake: On an out-of-order queue the read does not wait for the kernel that produces its data.
// Expect: Nothing orders this read after the kernel that writes the same buffer, so pass the kernel's event.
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
    "__kernel void square(__global int *data) {\n"
    "  int i = get_global_id(0);\n"
    "  data[i] = i * i;\n"
    "}\n";

int main() {
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, nullptr));
    cl_device_id device;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
    cl_int err;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &err);
    CHECK(err);
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &err);
    CHECK(err);
    cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &err);
    CHECK(err);
    CHECK(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr));
    cl_kernel kernel = clCreateKernel(program, "square", &err);
    CHECK(err);
    const size_t n = 1024, bytes = n * sizeof(int);
    std::vector<int> values(n, -1);
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, values.data(), &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(data), &data));
    cl_event computed;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, &computed));
#ifdef FIXED
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes, values.data(), 1, &computed, nullptr));
#else
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr)); // <-- here
#endif
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += values[i] != (int)(i * i);
    }
    CHECK(clFinish(queue));
    CHECK(clReleaseEvent(computed));
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
