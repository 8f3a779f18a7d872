// Mistake: A double literal is passed for a float kernel parameter.
// Expect: Argument 1 is a float of 4 bytes but 8 bytes were passed, so write 2.5f.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <cstdio>
#include <vector>

static const char* source =
    "__kernel void scale(__global float *data, float factor) { data[get_global_id(0)] *= factor; }\n";

int main() try {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> devices;
    platforms.at(0).getDevices(CL_DEVICE_TYPE_ALL, &devices);
    cl::Device device = devices.at(0);
    cl::Context context(device);
    cl::CommandQueue queue(context, device);
    cl::Program program(context, source);
    program.build();
    cl::Kernel kernel(program, "scale");
    const size_t n = 64, bytes = n * sizeof(float);
    std::vector<float> values(n, 2.0f);
    cl::Buffer data(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, values.data());
    kernel.setArg(0, data);
#ifdef FIXED
    kernel.setArg(1, 2.5f);
#else
    kernel.setArg(1, 2.5); // <-- here
#endif
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(n));
    queue.enqueueReadBuffer(data, CL_TRUE, 0, bytes, values.data());
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += values[i] != 5.0f;
    }
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
} catch (const cl::Error& e) {
    std::fprintf(stderr, "OpenCL error %d in %s\n", e.err(), e.what());
    return 1;
}
