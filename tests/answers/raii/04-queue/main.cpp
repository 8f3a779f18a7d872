// Lab 04 with owners and exceptions: unique_ptr holds the handles, and an event orders the queues.
#define CL_TARGET_OPENCL_VERSION 300
#include "../given.hpp"

#include <iostream>
#include <memory>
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

template <auto Release>
struct Releaser {
    template <typename Handle>
    void operator()(Handle handle) const {
        Release(handle);
    }
};
template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Event = Owned<cl_event, clReleaseEvent>;

template <typename Enqueue, typename... Arguments>
Event enqueue(Enqueue command, Arguments... arguments) {
    cl_event event = nullptr;
    must(command(arguments..., &event));
    return Event(event);
}

void wait_for(const Event& event) {
    cl_event handle = event.get();
    must(clWaitForEvents(1, &handle));
}

cl_command_queue new_queue(cl_context context, cl_device_id device, cl_command_queue_properties bits = 0) {
    return make(clCreateCommandQueue, context, device, bits);
}

cl_command_queue wish_for(cl_context context, cl_device_id device,
                          cl_command_queue_properties bits = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) {
    try {
        return new_queue(context, device, bits);
    } catch (const Failure& failure) {
        std::cerr << "Falling back after " << failure.what() << '\n';
        return new_queue(context, device);
    }
}

void pass_on(cl_context context, cl_device_id device, cl_mem from, cl_mem via, cl_mem to, size_t bytes) {
    const Queue second(new_queue(context, device));
    const Queue first(new_queue(context, device));
    const Event half_way = enqueue(clEnqueueCopyBuffer, first.get(), from, via, 0, 0, bytes, 0, nullptr);
    must(clFlush(first.get()));
    cl_event before = half_way.get();
    wait_for(enqueue(clEnqueueCopyBuffer, second.get(), via, to, 0, 0, bytes, 1, &before));
}

template <typename T>
void measure(cl_context context, cl_device_id device, cl_mem buffer, const std::vector<T>& values) {
    const Queue queue(new_queue(context, device, CL_QUEUE_PROFILING_ENABLE));
    const Event written = enqueue(clEnqueueWriteBuffer, queue.get(), buffer, CL_FALSE, 0,
                                  values.size() * sizeof(T), values.data(), 0, nullptr);
    wait_for(written);
    const auto clock = [&](cl_profiling_info moment) {
        cl_ulong nanoseconds = 0;
        must(clGetEventProfilingInfo(written.get(), moment, sizeof nanoseconds, &nanoseconds, nullptr));
        return nanoseconds;
    };
    std::cout << "The write took " << clock(CL_PROFILING_COMMAND_END) - clock(CL_PROFILING_COMMAND_START)
              << "ns.\n";
}

cl_command_queue portable_queue(cl_platform_id platform, cl_context context, cl_device_id device,
                                cl_command_queue_properties bits) {
    size_t size = 0;
    must(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, 0, nullptr, &size));
    std::string version(size, ' ');
    must(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, size, version.data(), nullptr));
    if (std::stoi(version.substr(sizeof "OpenCL")) < 2) {
        return new_queue(context, device, bits);
    }
    const std::vector<cl_queue_properties> list = {CL_QUEUE_PROPERTIES, bits, 0};
    return make(clCreateCommandQueueWithProperties, context, device, list.data());
}

// Runs a kernel of its own on each queue that you return, and releases the queue for you.
int run_lab() {
    given::Steps steps;
    cl_context context = steps.context();
    cl_device_id device = steps.device();
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    const std::vector<cl_int> zeros(numbers.size());
    cl_program program = steps.build(steps.program("../../kernels/in_place.cl"));
    const auto run = [&](cl_command_queue queue, const char* name) {
        if (queue != nullptr) {
            cl_kernel kernel = steps.kernel(program, name);
            cl_mem values = steps.buffer(numbers);
            steps.arguments(kernel, values);
            steps.launch_on(queue, kernel, numbers.size());
            lab::save(name, steps.read<cl_int>(values, numbers.size()));
            clReleaseCommandQueue(queue);
        }
    };

    run(new_queue(context, device), "twice");
    run(portable_queue(steps.platform(), context, device, CL_QUEUE_PROFILING_ENABLE), "cube");

    cl_mem target = steps.buffer(zeros);
    measure(context, device, target, numbers);
    lab::save("written", steps.read<cl_int>(target, numbers.size()));

    cl_mem last = steps.buffer(zeros);
    pass_on(context, device, steps.buffer(numbers), steps.buffer(zeros), last,
            numbers.size() * sizeof(cl_int));
    lab::save("relayed", steps.read<cl_int>(last, numbers.size()));

    run(wish_for(context, device), "add_index");
    const cl_command_queue_properties unknown_bit = 1 << 20;
    run(wish_for(context, device, unknown_bit), "magnitude");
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
