// Lab 11 as a C programmer writes it: clEnqueueTask, clFinish, and goto for the events.
#include "../given.hpp"

#include <array>

#define TRY(call)                                                                                            \
    if ((err = (call)) != CL_SUCCESS) {                                                                      \
        fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, err);                                        \
        goto done;                                                                                           \
    }

#define DIE_IF(err)                                                                                          \
    do {                                                                                                     \
        if ((err) < 0) {                                                                                     \
            printf("Error %d in %s, giving up\n", (err), __func__);                                          \
            exit(2);                                                                                         \
        }                                                                                                    \
    } while (0)

#define GROUP 64

void launch_hello(cl_command_queue queue, cl_kernel hello) {
    cl_int err = clEnqueueTask(queue, hello, 0, nullptr, nullptr);
    DIE_IF(err);
}

void launch_rows(cl_command_queue queue, cl_kernel whole_row) {
    size_t global[3] = {4, 0, 0}, local[3] = {1, 0, 0};
    cl_int err = clEnqueueNDRangeKernel(queue, whole_row, 0, nullptr, global, local, 0, nullptr, nullptr);
    fprintf(stderr, "0 dimensions: %s\n", lab::error_name(err));
    err = clEnqueueNDRangeKernel(queue, whole_row, 1, nullptr, global, local, 0, nullptr, nullptr);
    DIE_IF(err);
}

void launch_columns(cl_command_queue queue, const std::array<cl_kernel, 4>& columns, cl_kernel gather) {
    cl_event events[4];
    int made = 0;
    cl_int err;
    for (; made < 4; made++) {
        TRY(clEnqueueTask(queue, columns[made], 0, nullptr, events + made))
    }
    TRY(clEnqueueTask(queue, gather, 4, events, nullptr))
done:
    while (made > 0) {
        clReleaseEvent(events[--made]);
    }
    DIE_IF(err);
}

void launch_and_time(cl_command_queue queue, cl_kernel saxpy, size_t count) {
    size_t local = GROUP;
    cl_event event = nullptr;
    cl_ulong t[2];
    cl_int err;
    TRY(clEnqueueNDRangeKernel(queue, saxpy, 1, nullptr, &count, &local, 0, nullptr, &event))
    TRY(clFinish(queue))
    err = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof *t, t, nullptr);
    err |= clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *t, t + 1, nullptr);
    TRY(err)
    printf("saxpy took %.0f ns\n", (double)(t[1] - t[0]));
done:
    if (event) {
        clReleaseEvent(event);
    }
    DIE_IF(err);
}

void launch_grids(cl_command_queue queue, cl_kernel tiled, cl_kernel automatic, size_t width, size_t height) {
    size_t global[] = {width, height}, local[] = {4, 2};
    cl_int err = clEnqueueNDRangeKernel(queue, tiled, 2, nullptr, global, local, 0, nullptr, nullptr);
    err |= clEnqueueNDRangeKernel(queue, automatic, 2, nullptr, global, nullptr, 0, nullptr, nullptr);
    DIE_IF(err);
}

void launch_rounded_up(cl_command_queue queue, cl_kernel triple, size_t count) {
    size_t local = GROUP;
    cl_int err;
again:
    err = clEnqueueNDRangeKernel(queue, triple, 1, nullptr, &count, &local, 0, nullptr, nullptr);
    if (err != CL_SUCCESS && count % GROUP != 0) {
        printf("%zu items: %s\n", count, lab::error_name(err));
        count = (count | (GROUP - 1)) + 1;
        goto again;
    }
    DIE_IF(err);
}

// The rest is given: it prepares the kernels for each task, and saves what they leave behind.

void try_hello(given::Steps& steps, cl_program program) {
    const size_t size = sizeof "Hello, World!";
    cl_kernel hello = steps.kernel(program, "hello");
    cl_mem buffer = steps.buffer(std::vector<char>(size));
    steps.arguments(hello, buffer);
    launch_hello(steps.queue(), hello);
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
    launch_rows(steps.queue(), whole_row);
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
    launch_columns(steps.queue(), columns, gather);
    lab::save("by_columns", steps.read<cl_float>(by_columns, 16));
}

void try_saxpy(given::Steps& steps, cl_program program) {
    const std::vector<cl_float> x = lab::input<cl_float>("x");
    cl_kernel saxpy = steps.kernel(program, "saxpy");
    cl_mem out = steps.buffer(std::vector<cl_float>(x.size()));
    steps.arguments(saxpy, lab::input<cl_float>("a")[0], steps.buffer(x),
                    steps.buffer(lab::input<cl_float>("y")), out);
    launch_and_time(steps.queue(), saxpy, x.size());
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
    launch_grids(steps.queue(), tiled, automatic, width, height);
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
    launch_rounded_up(steps.queue(), triple, count);
    lab::save("tripled", steps.read<cl_int>(values, padded.size()));
}

int main() {
    given::Steps steps;
    steps.queue(CL_QUEUE_PROFILING_ENABLE);
    cl_program launches = steps.build(steps.program("../../kernels/launches.cl"));
    try_hello(steps, launches);
    try_tables(steps, launches);
    try_saxpy(steps, steps.build(steps.program("../../kernels/saxpy.cl")));
    try_grids(steps, steps.program("grid.cl"));
    try_triple(steps, steps.program("triple.cl"));
    return 0;
}
