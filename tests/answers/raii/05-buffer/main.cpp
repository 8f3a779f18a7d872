// Lab 05 with owners and exceptions: the C++ bindings, which retain what they are lent.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include "../given.hpp"

#include <CL/opencl.hpp>
#include <iostream>
#include <utility>

cl::Buffer allocate(cl_context context, cl_mem_flags flags, size_t count, cl_int* host = nullptr) {
    return {cl::Context(context, true), flags, count * sizeof(cl_int), host};
}

// main releases what it gets, so the owner lets go.
cl_mem hand_over(cl::Buffer buffer) {
    return std::exchange(buffer(), nullptr);
}

template <typename Attempt>
void expect_failure(Attempt attempt) {
    try {
        attempt();
    } catch (const cl::Error& error) {
        std::cout << error.what() << " gave " << lab::error_name(error.err()) << '\n';
    }
}

cl_mem copy_of(cl_context context, std::vector<cl_int>& values) {
    expect_failure([&] { allocate(context, CL_MEM_READ_WRITE, values.size(), values.data()); });
    return hand_over(
        allocate(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, values.size(), values.data()));
}

cl_mem never_empty(cl_context context, size_t count) {
    expect_failure([&] { allocate(context, CL_MEM_READ_ONLY, count); });
    return hand_over(allocate(context, CL_MEM_READ_ONLY, 1));
}

void tell_about(cl_mem handle) {
    const cl::Buffer buffer(handle, true);
    const cl_mem_flags flags = buffer.getInfo<CL_MEM_FLAGS>();
    const char* access = "read-write";
    if ((flags & CL_MEM_READ_ONLY) != 0) {
        access = "read-only";
    } else if ((flags & CL_MEM_WRITE_ONLY) != 0) {
        access = "write-only";
    }
    std::cout << buffer.getInfo<CL_MEM_SIZE>() << " bytes, " << access << '\n';
}

cl_mem uploaded(cl_context context, cl_command_queue queue, const std::vector<cl_int>& values) {
    cl::Buffer buffer = allocate(context, CL_MEM_READ_WRITE, values.size());
    cl::Event written;
    cl::CommandQueue(queue, true)
        .enqueueWriteBuffer(buffer, CL_FALSE, 0, values.size() * sizeof(cl_int), values.data(), nullptr,
                            &written);
    written.wait();
    return hand_over(std::move(buffer));
}

cl_mem sink(cl_context context, size_t count) {
    return hand_over(allocate(context, CL_MEM_WRITE_ONLY, count));
}

cl_mem source(cl_context context, std::vector<cl_int>& values) {
    return hand_over(
        allocate(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, values.size(), values.data()));
}

// Describes each buffer that you return, runs a kernel on it if it is large enough, and releases it for you.
int run_lab() {
    given::Steps steps;
    cl_context context = steps.context();
    cl_program program = steps.build(steps.program("../../kernels/shapes.cl"));
    cl_kernel square = steps.kernel(program, "square");
    cl_kernel negate = steps.kernel(program, "negate");
    cl_kernel add_constant = steps.kernel(program, "add_constant");
    const cl_int amount = lab::input<cl_int>("amount")[0];
    const auto run = [&](cl_kernel kernel, cl_mem yours, cl_mem out, size_t count, const char* result) {
        tell_about(yours);
        if (steps.holds(yours, count * sizeof(cl_int))) {
            steps.launch(kernel, count);
            lab::save(result, steps.read<cl_int>(out, count));
        }
        clReleaseMemObject(yours);
    };

    std::vector<cl_int> sides = lab::input<cl_int>("sides");
    cl_mem squares = steps.buffer(std::vector<cl_int>(sides.size()));
    tell_about(squares);
    if (cl_mem in = source(context, sides)) {
        steps.arguments(square, in, squares);
        run(square, in, squares, sides.size(), "squares");
    }

    const std::vector<cl_int> prices = lab::input<cl_int>("prices");
    if (cl_mem out = sink(context, prices.size())) {
        steps.arguments(add_constant, steps.buffer(prices), out, amount);
        run(add_constant, out, out, prices.size(), "raised");
    }

    const std::vector<cl_int> debts = lab::input<cl_int>("debts");
    if (cl_mem both = uploaded(context, steps.queue(), debts)) {
        steps.arguments(negate, both);
        run(negate, both, both, debts.size(), "negated");
    }

    if (cl_mem single = never_empty(context, 0)) {
        tell_about(single);
        clReleaseMemObject(single);
    }

    std::vector<cl_int> scores = lab::input<cl_int>("scores");
    if (cl_mem both = copy_of(context, scores)) {
        steps.arguments(add_constant, both, both, amount);
        run(add_constant, both, both, scores.size(), "bonus");
    }
    return 0;
}

int main() {
    try {
        return run_lab();
    } catch (const cl::Error& failure) {
        std::cerr << failure.what() << ": " << lab::error_name(failure.err()) << '\n';
        return EXIT_FAILURE;
    }
}
