// Lab 11 with owners and exceptions: the C++ bindings, and the tasks last to first.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include "../given.hpp"

#include <CL/opencl.hpp>
#include <array>
#include <iostream>

cl::Event submit(cl_command_queue queue, cl_kernel kernel, const cl::NDRange& global,
                 const cl::NDRange& local, const std::vector<cl::Event>& after = {}) {
    cl::Event event;
    cl::CommandQueue(queue, true)
        .enqueueNDRangeKernel(cl::Kernel(kernel, true), cl::NullRange, global, local, &after, &event);
    return event;
}

template <typename Attempt>
void provoke(Attempt attempt) {
    try {
        attempt();
    } catch (const cl::Error& error) {
        std::cout << "Refused: " << lab::error_name(error.err()) << '\n';
    }
}

void padded_range(cl_command_queue queue, cl_kernel triple, size_t count) {
    provoke([&] { submit(queue, triple, count, 64); });
    submit(queue, triple, (count + 63) / 64 * 64, 64).wait();
}

void planes(cl_command_queue queue, cl_kernel tiled, cl_kernel automatic, size_t width, size_t height) {
    submit(queue, automatic, {width, height}, cl::NullRange);
    submit(queue, tiled, {width, height}, {4, 2});
}

void stopwatch(cl_command_queue queue, cl_kernel saxpy, size_t count) {
    const cl::Event event = submit(queue, saxpy, count, 64);
    event.wait();
    std::cout << "SAXPY took "
              << event.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                     event.getProfilingInfo<CL_PROFILING_COMMAND_START>()
              << " ns for " << count << " items\n";
}

void fan_in(cl_command_queue queue, const std::array<cl_kernel, 4>& columns, cl_kernel gather) {
    std::vector<cl::Event> events(columns.size());
    std::transform(columns.rbegin(), columns.rend(), events.begin(),
                   [&](cl_kernel column) { return submit(queue, column, 1, 1); });
    submit(queue, gather, 1, 1, events);
}

void rows(cl_command_queue queue, cl_kernel whole_row) {
    provoke([&] { submit(queue, whole_row, cl::NullRange, cl::NullRange); });
    submit(queue, whole_row, 4, cl::NullRange);
}

void greet(cl_command_queue queue, cl_kernel hello) {
    submit(queue, hello, 1, cl::NullRange);
}

// The rest is given: it prepares the kernels for each task, and saves what they leave behind.

void try_hello(given::Steps& steps, cl_program program) {
    const size_t size = sizeof "Hello, World!";
    cl_kernel hello = steps.kernel(program, "hello");
    cl_mem buffer = steps.buffer(std::vector<char>(size));
    steps.arguments(hello, buffer);
    greet(steps.queue(), hello);
    const std::vector<char> text = steps.read<char>(buffer, size);
    std::printf("the device says: %s\n", text.data());
    lab::save("hello", text);
}

void try_tables(given::Steps& steps, cl_program program) {
    cl_mem a = steps.buffer(lab::input<cl_float>("left"));
    cl_mem b = steps.buffer(lab::input<cl_float>("right"));

    cl_kernel whole_row = steps.kernel(program, "whole_row");
    cl_mem by_rows = steps.buffer(std::vector<cl_float>(16));
    steps.arguments(whole_row, a, b, by_rows);
    rows(steps.queue(), whole_row);
    lab::save("by_rows", steps.read<cl_float>(by_rows, 16));

    const std::array names = {"add_column", "subtract_column", "multiply_column", "divide_column"};
    std::array<cl_kernel, 4> columns = {};
    std::array<cl_mem, 4> outputs = {};
    for (size_t i = 0; i < names.size(); ++i) {
        columns[i] = steps.kernel(program, names[i]);
        outputs[i] = steps.buffer(std::vector<cl_float>(4));
        steps.arguments(columns[i], a, b, outputs[i]);
    }
    cl_kernel gather = steps.kernel(program, "gather");
    cl_mem by_columns = steps.buffer(std::vector<cl_float>(16));
    steps.arguments(gather, outputs[0], outputs[1], outputs[2], outputs[3], by_columns);
    fan_in(steps.queue(), columns, gather);
    lab::save("by_columns", steps.read<cl_float>(by_columns, 16));
}

void try_saxpy(given::Steps& steps, cl_program program) {
    const std::vector<cl_float> x = lab::input<cl_float>("x");
    cl_kernel saxpy = steps.kernel(program, "saxpy");
    cl_mem out = steps.buffer(std::vector<cl_float>(x.size()));
    steps.arguments(saxpy, lab::input<cl_float>("a")[0], steps.buffer(x),
                    steps.buffer(lab::input<cl_float>("y")), out);
    stopwatch(steps.queue(), saxpy, x.size());
    lab::save("saxpy", steps.read<cl_float>(out, x.size()));
}

void try_grids(given::Steps& steps, cl_program program) {
    cl_kernel tiled = steps.kernel_if_any(program, "locate");
    if (tiled == nullptr) {
        return;
    }
    const size_t width = lab::input<cl_uint>("width")[0];
    const size_t height = lab::input<cl_uint>("height")[0];
    const std::vector<cl_int> blank(width * height, -1);
    const std::array names = {"global_ids",           "group_ids",           "local_ids",
                              "automatic_global_ids", "automatic_group_ids", "automatic_local_ids"};
    std::array<cl_mem, 6> ids = {};
    for (cl_mem& buffer : ids) {
        buffer = steps.buffer(blank);
    }
    cl_kernel automatic = steps.kernel(program, "locate");
    steps.arguments(tiled, ids[0], ids[1], ids[2]);
    steps.arguments(automatic, ids[3], ids[4], ids[5]);
    planes(steps.queue(), tiled, automatic, width, height);
    for (size_t i = 0; i < ids.size(); ++i) {
        lab::save(names[i], steps.read<cl_int>(ids[i], blank.size()));
    }
}

void try_triple(given::Steps& steps, cl_program program) {
    cl_kernel triple = steps.kernel_if_any(program, "triple");
    if (triple == nullptr) {
        return;
    }
    // After the `count` values to triple come 64 more, which must stay as they are.
    const std::vector<cl_int> padded = lab::input<cl_int>("padded");
    const cl_uint count = lab::input<cl_uint>("count")[0];
    cl_mem values = steps.buffer(padded);
    steps.arguments(triple, values, count);
    padded_range(steps.queue(), triple, count);
    lab::save("tripled", steps.read<cl_int>(values, padded.size()));
}

int run_lab() {
    given::Steps steps;
    steps.queue(CL_QUEUE_PROFILING_ENABLE);
    cl_program launches = steps.build(steps.program("../../kernels/launches.cl"));
    try_triple(steps, steps.program("triple.cl"));
    try_grids(steps, steps.program("grid.cl"));
    try_saxpy(steps, steps.build(steps.program("../../kernels/saxpy.cl")));
    try_tables(steps, launches);
    try_hello(steps, launches);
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
