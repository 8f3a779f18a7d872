// Mistake: The buffer is created without naming a context, so it lands in the default context and not in the queue's.
// Expect: The buffer and the queue belong to different contexts, naming where each was created.
#define CL_TARGET_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <cstdio>
#include <vector>

int main() try {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    std::vector<cl::Device> devices;
    platforms.at(0).getDevices(CL_DEVICE_TYPE_ALL, &devices);
    cl::Device device = devices.at(0);
    cl::Context context(device);
    cl::CommandQueue queue(context, device);
    const size_t n = 32, bytes = n * sizeof(int);
    std::vector<int> sent(n, 6), received(n);
#ifdef FIXED
    cl::Buffer data(context, CL_MEM_READ_WRITE, bytes);
    queue.enqueueWriteBuffer(data, CL_TRUE, 0, bytes, sent.data());
#else
    cl::Buffer data(CL_MEM_READ_WRITE, bytes);                      // <-- here
    queue.enqueueWriteBuffer(data, CL_TRUE, 0, bytes, sent.data()); // <-- here
#endif
    queue.enqueueReadBuffer(data, CL_TRUE, 0, bytes, received.data());
    int wrong = 0;
    for (size_t i = 0; i < n; i++) {
        wrong += received[i] != 6;
    }
    std::printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
} catch (const cl::Error& e) {
    std::fprintf(stderr, "OpenCL error %d in %s\n", e.err(), e.what());
    return 1;
}
