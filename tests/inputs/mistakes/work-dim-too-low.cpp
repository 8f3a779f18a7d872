// Mistake: A two-dimensional kernel is launched with work_dim 1, so only the first row is computed.
// Expect: The kernel uses get_global_id(1) but was launched in one dimension.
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
    "__kernel void table(__global int *out) {\n"
    "  int x = get_global_id(0), y = get_global_id(1);\n"
    "  out[y * get_global_size(0) + x] = x * y;\n"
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
    cl_kernel kernel = clCreateKernel(program, "table", &err);
    CHECK(err);
    const size_t side = 16, global[2] = {side, side};
    std::vector<int> cells(side * side, -1);
    cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, cells.size() * sizeof(int), cells.data(), &err);
    CHECK(err);
    CHECK(clSetKernelArg(kernel, 0, sizeof(out), &out));
#ifdef FIXED
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global, nullptr, 0, nullptr, nullptr));
#else
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, global, nullptr, 0, nullptr, nullptr)); // <-- here
#endif
    CHECK(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, cells.size() * sizeof(int), cells.data(), 0, nullptr, nullptr));
    int wrong = 0;
    for (size_t i = 0; i < cells.size(); i++) {
        wrong += cells[i] != (int)((i % side) * (i / side));
    }
    CHECK(clReleaseMemObject(out));
    CHECK(clReleaseKernel(kernel));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
