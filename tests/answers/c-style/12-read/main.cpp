// Lab 12 as a C programmer writes it: it reads into memory from malloc, and copies from there.
#include "../given.hpp"

#include <cstring>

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

using Values = std::vector<cl_int>;

// One queue's share of a vector add.
struct Part {
    cl_command_queue queue;
    cl_kernel kernel; // has its arguments already
    cl_mem sums;      // where the kernel puts this part's `count` sums
    size_t first;     // where they belong in the whole result
    size_t count;
};

Values read_blocking(cl_command_queue queue, cl_mem buffer, size_t count) {
    cl_int* data = (cl_int*)malloc(4 * count);
    cl_int err = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4 * count, data, 0, nullptr, nullptr);
    DIE_IF(err);
    Values values(data, data + count);
    free(data);
    return values;
}

void read_without_blocking(cl_command_queue queue, cl_mem first, Values& a, cl_mem second, Values& b) {
    cl_event event = nullptr;
    cl_int err;
    TRY(clEnqueueReadBuffer(queue, first, CL_FALSE, 0, 4 * a.size(), &a[0], 0, nullptr, &event))
    TRY(clEnqueueReadBuffer(queue, second, CL_FALSE, 0, 4 * b.size(), &b[0], 0, nullptr, nullptr))
    err = clWaitForEvents(1, &event);
    err |= clFinish(queue);
done:
    if (event) {
        clReleaseEvent(event);
    }
    DIE_IF(err);
}

Values read_from(cl_command_queue queue, cl_mem buffer, size_t count, size_t first, size_t wanted) {
    cl_int* data = (cl_int*)malloc(4 * wanted);
    cl_int err;
    while ((err = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 4 * first, 4 * wanted, data, 0, nullptr,
                                      nullptr))) {
        printf("reading %zu elements: %s\n", wanted, lab::error_name(err));
        if (first + wanted <= count) {
            exit(1);
        }
        wanted = count - first;
    }
    Values values(data, data + wanted);
    free(data);
    return values;
}

Values read_by_mapping(cl_command_queue queue, cl_mem buffer, size_t count) {
    Values values(count);
    cl_int err;
    void* p =
        clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4 * count, 0, nullptr, nullptr, &err);
    DIE_IF(err);
    memcpy(&values[0], p, 4 * count);
    err = clEnqueueUnmapMemObject(queue, buffer, p, 0, nullptr, nullptr);
    DIE_IF(err);
    return values;
}

Values read_after_event(cl_command_queue queue, cl_kernel negate, cl_mem buffer, size_t count) {
    Values values(count);
    cl_event event;
    cl_int err = clEnqueueNDRangeKernel(queue, negate, 1, nullptr, &count, nullptr, 0, nullptr, &event);
    DIE_IF(err);
    for (cl_uint length = 0; length < 2; length++) {
        err = clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 4 * count, &values[0], length, &event, nullptr);
        printf("a list of %u: %s\n", length, lab::error_name(err));
    }
    clReleaseEvent(event);
    DIE_IF(err);
    return values;
}

Values add_in_parts(const std::vector<Part>& parts, size_t total) {
    Values sums(total);
    cl_int err = CL_SUCCESS;
    for (const Part& p : parts) {
        err |= clEnqueueNDRangeKernel(p.queue, p.kernel, 1, nullptr, &p.count, nullptr, 0, nullptr, nullptr);
        err |= clFlush(p.queue);
    }
    DIE_IF(err);
    for (const Part& p : parts) {
        err |= clEnqueueReadBuffer(p.queue, p.sums, CL_TRUE, 0, 4 * p.count, &sums[p.first], 0, nullptr,
                                   nullptr);
    }
    DIE_IF(err);
    return sums;
}

// The rest is given: it has the device compute something for each task, and saves what you bring back.

struct Squares {
    cl_mem buffer;
    size_t count;
};

Squares square_on_device(given::Steps& steps, cl_kernel square, const char* input) {
    const Values numbers = lab::input<cl_int>(input);
    cl_mem out = steps.buffer(Values(numbers.size()));
    steps.arguments(square, steps.buffer(numbers), out);
    steps.launch(square, numbers.size());
    return {out, numbers.size()};
}

void try_split() {
    given::Steps steps;
    const std::vector<cl_command_queue> queues = steps.queues();
    cl_program program = steps.build(steps.program("../../kernels/vector_add.cl"));
    const Values a = lab::input<cl_int>("a");
    const Values b = lab::input<cl_int>("b");

    std::vector<Part> parts;
    for (size_t i = 0; i < queues.size(); ++i) {
        const size_t first = a.size() * i / queues.size();
        const size_t end = a.size() * (i + 1) / queues.size();
        cl_kernel kernel = steps.kernel(program, "vector_add");
        cl_mem sums = steps.buffer(Values(end - first));
        steps.arguments(kernel, steps.buffer(Values(a.data() + first, a.data() + end)),
                        steps.buffer(Values(b.data() + first, b.data() + end)), sums);
        parts.push_back({queues[i], kernel, sums, first, end - first});
    }
    lab::save("sums", add_in_parts(parts, a.size()));
}

int main() {
    given::Steps steps;
    cl_command_queue queue = steps.queue();
    cl_program program = steps.build(steps.program("../../kernels/shapes.cl"));
    cl_kernel square = steps.kernel(program, "square");

    const Squares whole = square_on_device(steps, square, "for_blocking");
    lab::save("blocking", read_blocking(queue, whole.buffer, whole.count));

    const Squares first = square_on_device(steps, square, "for_event");
    const Squares second = square_on_device(steps, square, "for_finish");
    Values first_values(first.count);
    Values second_values(second.count);
    read_without_blocking(queue, first.buffer, first_values, second.buffer, second_values);
    lab::save("after_event", first_values);
    lab::save("after_finish", second_values);

    const Squares longer = square_on_device(steps, square, "for_offset");
    lab::save("tail", read_from(queue, longer.buffer, longer.count, lab::input<cl_uint>("first")[0],
                                lab::input<cl_uint>("wanted")[0]));

    const Squares mappable = square_on_device(steps, square, "for_map");
    lab::save("mapped", read_by_mapping(queue, mappable.buffer, mappable.count));

    const Values numbers = lab::input<cl_int>("for_wait_list");
    cl_kernel negate = steps.kernel(program, "negate");
    cl_mem buffer = steps.buffer(numbers);
    steps.arguments(negate, buffer);
    lab::save("negated", read_after_event(queue, negate, buffer, numbers.size()));

    try_split();
    return 0;
}
