// Lab 05 as a C programmer writes it: default flags, and a write in two halves.
#include "../given.hpp"

#include <cstring>

#define DIE_IF(err)                                                                                          \
    do {                                                                                                     \
        if ((err) < 0) {                                                                                     \
            printf("Error %d in %s, giving up\n", (err), __func__);                                          \
            exit(2);                                                                                         \
        }                                                                                                    \
    } while (0)

#define BYTES(values) ((values).size() * sizeof(cl_int))

cl_mem create_input(cl_context context, std::vector<cl_int>& values) {
    cl_int err;
    cl_mem mem =
        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR | CL_MEM_READ_ONLY, BYTES(values), &values[0], &err);
    DIE_IF(err);
    return mem;
}

cl_mem create_output(cl_context context, size_t count) {
    cl_int err;
    cl_mem mem = clCreateBuffer(context, CL_MEM_WRITE_ONLY, 4 * count, nullptr, &err);
    DIE_IF(err);
    return mem;
}

cl_mem create_and_write(cl_context context, cl_command_queue queue, const std::vector<cl_int>& values) {
    size_t half = values.size() / 2;
    cl_int err;
    cl_mem mem = clCreateBuffer(context, 0, BYTES(values), nullptr, &err);
    if (err != CL_SUCCESS) {
        goto fail;
    }
    err = clEnqueueWriteBuffer(queue, mem, CL_TRUE, 0, 4 * half, &values[0], 0, nullptr, nullptr);
    err |= clEnqueueWriteBuffer(queue, mem, CL_TRUE, 4 * half, BYTES(values) - 4 * half, &values[half], 0,
                                nullptr, nullptr);
    if (err != CL_SUCCESS) {
        goto release;
    }
    return mem;
release:
    clReleaseMemObject(mem);
fail:
    fputs("could not fill a buffer\n", stderr);
    exit(1);
}

void describe(cl_mem buffer) {
    size_t size;
    cl_mem_flags flags;
    if (clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, nullptr) ||
        clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr)) {
        fputs("could not describe a buffer\n", stderr);
        exit(1);
    }
    printf("%s buffer of %zu bytes\n",
           flags & CL_MEM_READ_ONLY    ? "Read-only"
           : flags & CL_MEM_WRITE_ONLY ? "Write-only"
                                       : "Read-write",
           size);
}

cl_mem create_at_least_one(cl_context context, size_t count) {
    cl_int err;
    cl_mem mem = clCreateBuffer(context, 0, count * sizeof(cl_int), nullptr, &err);
    if (!mem) {
        printf("error %d (%s)\n", err, lab::error_name(err));
        mem = clCreateBuffer(context, 0, sizeof(cl_int), nullptr, &err);
    }
    DIE_IF(err);
    return mem;
}

cl_mem create_from_pointer(cl_context context, std::vector<cl_int>& values) {
    cl_int err;
    cl_mem mem = clCreateBuffer(context, 0, BYTES(values), &values[0], &err);
    if (!mem) {
        printf("error %d (%s)\n", err, lab::error_name(err));
        mem = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES(values), &values[0], &err);
    }
    DIE_IF(err);
    return mem;
}

// Describes each buffer that you return, runs a kernel on it if it is large enough, and releases it for you.
int main() {
    given::Steps steps;
    cl_context context = steps.context();
    cl_program program = steps.build(steps.program("../../kernels/shapes.cl"));
    cl_kernel square = steps.kernel(program, "square");
    cl_kernel negate = steps.kernel(program, "negate");
    cl_kernel add_constant = steps.kernel(program, "add_constant");
    const cl_int amount = lab::input<cl_int>("amount")[0];
    const auto run = [&](cl_kernel kernel, cl_mem yours, cl_mem out, size_t count, const char* result) {
        describe(yours);
        if (steps.holds(yours, count * sizeof(cl_int))) {
            steps.launch(kernel, count);
            lab::save(result, steps.read<cl_int>(out, count));
        }
        clReleaseMemObject(yours);
    };

    std::vector<cl_int> sides = lab::input<cl_int>("sides");
    cl_mem squares = steps.buffer(std::vector<cl_int>(sides.size()));
    describe(squares);
    if (cl_mem in = create_input(context, sides)) {
        steps.arguments(square, in, squares);
        run(square, in, squares, sides.size(), "squares");
    }

    const std::vector<cl_int> prices = lab::input<cl_int>("prices");
    if (cl_mem out = create_output(context, prices.size())) {
        steps.arguments(add_constant, steps.buffer(prices), out, amount);
        run(add_constant, out, out, prices.size(), "raised");
    }

    const std::vector<cl_int> debts = lab::input<cl_int>("debts");
    if (cl_mem both = create_and_write(context, steps.queue(), debts)) {
        steps.arguments(negate, both);
        run(negate, both, both, debts.size(), "negated");
    }

    if (cl_mem single = create_at_least_one(context, 0)) {
        describe(single);
        clReleaseMemObject(single);
    }

    std::vector<cl_int> scores = lab::input<cl_int>("scores");
    if (cl_mem both = create_from_pointer(context, scores)) {
        steps.arguments(add_constant, both, both, amount);
        run(add_constant, both, both, scores.size(), "bonus");
    }
    return 0;
}
