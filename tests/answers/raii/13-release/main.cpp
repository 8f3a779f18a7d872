// Lab 13 with owners and exceptions: one object owns all handles, and releases them newest first.
#include "../given.hpp"

#include <functional>
#include <iostream>
#include <iterator>
#include <stdexcept>

struct Failure : std::runtime_error {
    explicit Failure(cl_int error) : std::runtime_error(lab::error_name(error)), code(error) {}
    cl_int code;
};

void must(cl_int code) {
    if (code != CL_SUCCESS) {
        throw Failure(code);
    }
}

// Calls a function that makes an object and stores its code through its last argument.
template <typename Create, typename... Arguments>
auto make(Create create, Arguments... arguments) {
    cl_int code = CL_SUCCESS;
    auto made = create(arguments..., &code);
    if (code != CL_SUCCESS) {
        throw Failure(code);
    }
    return made;
}

using Floats = std::vector<cl_float>;

class Janitor {
public:
    Janitor() = default;
    Janitor(const Janitor&) = delete;
    Janitor& operator=(const Janitor&) = delete;
    ~Janitor() {
        std::for_each(chores_.rbegin(), chores_.rend(), [](const auto& chore) { chore(); });
    }

    template <typename Handle, typename Release>
    Handle keep(Handle handle, Release release) {
        chores_.emplace_back([=] { release(handle); });
        return handle;
    }

private:
    std::vector<std::function<void()>> chores_;
};

class Saxpy {
public:
    Saxpy(cl_device_id device, cl_float a, Floats y) : items_(y.size()) {
        cl_context context =
            janitor_.keep(make(clCreateContext, nullptr, 1, &device, nullptr, nullptr), clReleaseContext);
        kernel_ = compile(context);
        const auto buffer = [&](cl_mem_flags flags, void* start) {
            return janitor_.keep(make(clCreateBuffer, context, flags, bytes(), start), clReleaseMemObject);
        };
        out_ = buffer(CL_MEM_WRITE_ONLY, nullptr);
        x_ = buffer(CL_MEM_READ_ONLY, nullptr);
        bind(a, x_, buffer(CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, y.data()), out_);
        queue_ = janitor_.keep(make(clCreateCommandQueue, context, device, 0), clReleaseCommandQueue);
    }

    void operator()(const cl_float* batch, cl_float* result) {
        cl_event event = nullptr;
        must(clEnqueueWriteBuffer(queue_, x_, CL_TRUE, 0, bytes(), batch, 0, nullptr, nullptr));
        must(clEnqueueNDRangeKernel(queue_, kernel_, 1, nullptr, &items_, nullptr, 0, nullptr, &event));
        janitor_.keep(event, clReleaseEvent);
        must(clEnqueueReadBuffer(queue_, out_, CL_TRUE, 0, bytes(), result, 1, &event, nullptr));
    }

private:
    size_t bytes() const { return items_ * sizeof(cl_float); }

    cl_kernel compile(cl_context context) {
        std::ifstream file("../../kernels/saxpy.cl", std::ios::binary);
        const std::string source(std::istreambuf_iterator<char>(file), {});
        const char* text = source.c_str();
        Janitor briefly; // the kernel keeps its program alive
        cl_program program =
            briefly.keep(make(clCreateProgramWithSource, context, 1, &text, nullptr), clReleaseProgram);
        must(clBuildProgram(program, 0, nullptr, "-cl-std=CL1.2", nullptr, nullptr));
        return janitor_.keep(make(clCreateKernel, program, "saxpy"), clReleaseKernel);
    }

    template <typename... Values>
    void bind(Values... values) {
        cl_uint index = 0;
        (must(clSetKernelArg(kernel_, index++, sizeof values, &values)), ...);
    }

    Janitor janitor_;
    size_t items_;
    cl_kernel kernel_ = nullptr;
    cl_command_queue queue_ = nullptr;
    cl_mem x_ = nullptr;
    cl_mem out_ = nullptr;
};

cl_device_id any_device() {
    cl_uint count = 0;
    must(clGetPlatformIDs(0, nullptr, &count));
    std::vector<cl_platform_id> platforms(count);
    must(clGetPlatformIDs(count, platforms.data(), nullptr));
    for (cl_platform_id platform : platforms) {
        try {
            must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
            std::vector<cl_device_id> devices(count);
            must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr));
            return devices.back();
        } catch (const Failure& failure) {
            std::cout << "Skipping a platform: " << failure.what() << '\n';
        }
    }
    throw Failure(CL_DEVICE_NOT_FOUND);
}

int run_lab() {
    const Floats x = lab::input<cl_float>("x");
    const Floats y = lab::input<cl_float>("y");
    Saxpy saxpy(any_device(), lab::input<cl_float>("a")[0], y);
    Floats results(x.size());
    for (size_t start = 0; start < x.size(); start += y.size()) {
        saxpy(&x[start], &results[start]);
    }
    lab::save("saxpy", results);
    return 0;
}

int main() {
    try {
        return run_lab();
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        return EXIT_FAILURE;
    }
}
