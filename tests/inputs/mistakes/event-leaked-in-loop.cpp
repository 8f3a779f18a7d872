// Mistake: Every launch asks for an event and none of the events is released.
// Expect: Ten events created at this line were never released, reported once and not ten times.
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
    "__kernel void bump(__global int *data) { data[get_global_id(0)] += 1; }\n";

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
    cl_kernel kernel = clCreateKernel(program, "bump", &err);
    CHECK(err);
    const size_t n = 64;
    int values[n] = {};
    cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof(values), values, &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(data), &data));
    for (int step = 0; step < 10; step++) {
        cl_event done;
#ifdef FIXED
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, &done));
        CHECK(clWaitForEvents(1, &done));
        CHECK(clReleaseEvent(done));
#else
        CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, &done)); // <-- here
        CHECK(clWaitForEvents(1, &done));
#endif
    }
    CHECK(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof(values), values, 0, nullptr, nullptr));
    int wrong = 0;
    for (int value : values) {
        wrong += value != 10;
    }
    CHECK(clReleaseMemObject(data));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
