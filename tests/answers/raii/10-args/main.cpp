// Lab 10 with owners and exceptions: a class sets each argument by its type.
#include "../given.hpp"

#include <iostream>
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

template <typename T>
struct Local {
    size_t count;
};

class Slots {
public:
    explicit Slots(cl_kernel kernel, cl_uint first = 0) : kernel_(kernel), next_(first) {}

    template <typename T>
    Slots& operator<<(const T& value) {
        return set(sizeof value, &value);
    }
    template <typename T>
    Slots& operator<<(Local<T> room) {
        return set(room.count * sizeof(T), nullptr);
    }

private:
    Slots& set(size_t size, const void* value) {
        must(clSetKernelArg(kernel_, next_++, size, value));
        return *this;
    }

    cl_kernel kernel_;
    cl_uint next_;
};

template <typename Attempt>
void provoke(cl_int expected, Attempt attempt) {
    try {
        attempt();
    } catch (const Failure& failure) {
        if (failure.code != expected) {
            throw;
        }
        std::cout << "Caught " << failure.what() << '\n';
    }
}

void do_shift(cl_command_queue queue, cl_kernel shift, cl_int amount, size_t count) {
    const auto launch = [&] {
        const size_t origin = 0;
        must(clEnqueueNDRangeKernel(queue, shift, 1, &origin, &count, nullptr, 0, nullptr, nullptr));
    };
    provoke(CL_INVALID_KERNEL_ARGS, launch);
    Slots(shift, 1) << amount;
    launch();
}

void do_scale(given::Steps& steps, cl_kernel scale, double factor, size_t count) {
    provoke(CL_INVALID_ARG_SIZE, [&] { Slots(scale, 1) << factor; });
    Slots(scale, 1) << static_cast<cl_float>(factor);
    steps.launch(scale, count);
}

void do_twice(given::Steps& steps, cl_kernel twice, cl_mem values, size_t count) {
    provoke(CL_INVALID_ARG_INDEX, [&] { Slots(twice, 1) << values; });
    Slots(twice, 0) << values;
    steps.launch(twice, count);
}

void do_horner(given::Steps& steps, cl_kernel step, const std::vector<cl_int>& coefficients, size_t count) {
    std::for_each(coefficients.begin(), coefficients.end(), [&](cl_int coefficient) {
        Slots(step, 2) << coefficient;
        steps.launch(step, count);
    });
}

void do_sums(given::Steps& steps, cl_kernel group_sum, size_t count, size_t group_size) {
    Slots(group_sum, 2) << Local<cl_int>{group_size};
    steps.launch(group_sum, count, group_size);
}

void do_saxpy(given::Steps& steps, cl_kernel saxpy, cl_float a, cl_mem x, cl_mem y, cl_mem out,
              size_t count) {
    Slots(saxpy, 0) << a << x << y << out;
    steps.launch(saxpy, count);
}

// Makes the kernels and buffers for each task, and saves what your launches leave in the buffers.
int run_lab() {
    given::Steps steps;
    const std::vector<cl_float> x = lab::input<cl_float>("x");
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    const size_t count = numbers.size(); // x and y are as long

    cl_kernel saxpy = steps.kernel(steps.build(steps.program("../../kernels/saxpy.cl")), "saxpy");
    cl_mem out = steps.buffer(std::vector<cl_float>(count));
    do_saxpy(steps, saxpy, lab::input<cl_float>("a")[0], steps.buffer(x),
             steps.buffer(lab::input<cl_float>("y")), out, count);
    lab::save("saxpy", steps.read<cl_float>(out, count));

    cl_program program = steps.build(steps.program("../../kernels/arguments.cl"));
    const size_t group_size = lab::input<cl_uint>("group_size")[0];
    cl_kernel group_sum = steps.kernel(program, "group_sum");
    cl_mem sums = steps.buffer(std::vector<cl_int>(count / group_size));
    steps.arguments(group_sum, steps.buffer(numbers), sums);
    do_sums(steps, group_sum, count, group_size);
    lab::save("sums", steps.read<cl_int>(sums, count / group_size));

    cl_kernel horner_step = steps.kernel(program, "horner_step");
    cl_mem totals = steps.buffer(std::vector<cl_int>(count));
    steps.arguments(horner_step, steps.buffer(numbers), totals);
    do_horner(steps, horner_step, lab::input<cl_int>("coefficients"), count);
    lab::save("polynomial", steps.read<cl_int>(totals, count));

    cl_mem doubled = steps.buffer(numbers);
    do_twice(steps, steps.kernel(program, "twice"), doubled, count);
    lab::save("doubled", steps.read<cl_int>(doubled, count));

    cl_kernel scale = steps.kernel(program, "scale");
    cl_mem scaled = steps.buffer(x);
    steps.arguments(scale, scaled);
    do_scale(steps, scale, lab::input<double>("factor")[0], count);
    lab::save("scaled", steps.read<cl_float>(scaled, count));

    cl_kernel shift = steps.kernel(program, "shift");
    cl_mem shifted = steps.buffer(numbers);
    steps.arguments(shift, shifted);
    do_shift(steps.queue(), shift, lab::input<cl_int>("amount")[0], count);
    lab::save("shifted", steps.read<cl_int>(shifted, count));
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
