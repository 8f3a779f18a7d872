// What the probe's tests watch. The argument chooses a scenario; a comment marks each line that a test looks for.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <csignal>
#include <cstdio>
#include <thread>

#define TRY(call) note(call)

namespace {

void note(cl_int code) {
    std::printf("code %d\n", code);
}

void launch(const cl::Context& context) {
    cl::CommandQueue queue(context);
    cl::Program program(context, "kernel void twice(global int* v, int by) { v[get_global_id(0)] *= by; }");
    program.build("-DUNUSED");
    std::printf("options '%s'\n", program.getBuildInfo<CL_PROGRAM_BUILD_OPTIONS>()[0].second.c_str());
    cl::Kernel kernel(program, "twice");
    int values[] = {1, 2, 3};
    cl::Buffer buffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, sizeof values, values);
    kernel.setArg(0, buffer);
    kernel.setArg(1, 2);
    TRY(queue.enqueueNDRangeKernel(kernel, cl::NullRange, cl::NDRange(3))); // through the bindings
    queue.finish();
}

void churn(cl_context context) {
    for (int i = 0; i < 2000; ++i) {
        clReleaseMemObject(clCreateBuffer(context, CL_MEM_READ_WRITE, 16, nullptr, nullptr));
    }
}

} // namespace

int main(int argc, char** argv) {
    const std::string scenario = argc > 1 ? argv[1] : "";
    cl_platform_id platform = nullptr;
    cl_device_id device = nullptr;
    TRY(clGetPlatformIDs(1, &platform, nullptr)); // through a macro
    if (platform == nullptr) {
        return 1;
    }
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    const cl::Context context{cl::Device(device)};
    if (scenario == "launch") {
        launch(context);
    } else if (scenario == "no-errcode") {
        clCreateBuffer(context(), CL_MEM_READ_WRITE, 0, nullptr, nullptr);
    } else if (scenario == "threads") {
        std::thread others[] = {std::thread(churn, context()), std::thread(churn, context())};
        churn(context());
        others[0].join();
        others[1].join();
    } else if (scenario == "wild-pointer") {
        const char* wild = reinterpret_cast<const char*>(0x1000);
        clCreateProgramWithSource(context(), 1, &wild, nullptr, nullptr);
    } else if (scenario == "kill") {
        churn(context());
        std::raise(SIGKILL);
    } else if (scenario == "queue") {
        cl_int code = CL_SUCCESS;
        const cl::CommandQueue queue(context, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &code);
        note(code);
    }
    return 0;
}
