// Lab 10 as a C programmer writes it: a macro for each argument, and codes joined with |=.
#include "../given.hpp"

#include <cstring>

#define DIE_IF(err)                                                                                          \
    do {                                                                                                     \
        if ((err) < 0) {                                                                                     \
            printf("Error %d in %s, giving up\n", (err), __func__);                                          \
            exit(2);                                                                                         \
        }                                                                                                    \
    } while (0)

#define ARG(kernel, index, value) clSetKernelArg(kernel, index, sizeof(value), (void*)&(value))

void run_saxpy(given::Steps& steps, cl_kernel saxpy, cl_float a, cl_mem x, cl_mem y, cl_mem out,
               size_t count) {
    cl_int err = ARG(saxpy, 3, out);
    err |= ARG(saxpy, 2, y);
    err |= ARG(saxpy, 1, x);
    err |= ARG(saxpy, 0, a);
    DIE_IF(err);
    steps.launch(saxpy, count);
}

void run_group_sum(given::Steps& steps, cl_kernel group_sum, size_t count, size_t group_size) {
    cl_int err = clSetKernelArg(group_sum, 2, group_size << 2, nullptr);
    DIE_IF(err);
    steps.launch(group_sum, count, group_size);
}

void run_polynomial(given::Steps& steps, cl_kernel horner_step, const std::vector<cl_int>& coefficients,
                    size_t count) {
    const cl_int* next = coefficients.data();
    size_t left = coefficients.size();
    while (left-- > 0) {
        if (clSetKernelArg(horner_step, 2, 4, next++)) {
            goto fail;
        }
        steps.launch(horner_step, count);
    }
    return;
fail:
    fprintf(stderr, "cannot set a coefficient\n");
    exit(3);
}

void run_twice(given::Steps& steps, cl_kernel twice, cl_mem values, size_t count) {
    cl_int err = CL_INVALID_ARG_INDEX;
    for (int index = 1; index >= 0 && err != CL_SUCCESS; index--) {
        err = ARG(twice, index, values);
        printf("index %d: %s\n", index, lab::error_name(err));
    }
    DIE_IF(err);
    steps.launch(twice, count);
}

void run_scale(given::Steps& steps, cl_kernel scale, double factor, size_t count) {
    float narrow = (float)factor;
    puts(lab::error_name(ARG(scale, 1, factor)));
    cl_int err = ARG(scale, 1, narrow);
    DIE_IF(err);
    steps.launch(scale, count);
}

void run_shift(cl_command_queue queue, cl_kernel shift, cl_int amount, size_t count) {
    cl_int err = clEnqueueNDRangeKernel(queue, shift, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
    printf("first launch: %s\n", lab::error_name(err));
    err = ARG(shift, 1, amount);
    DIE_IF(err);
    err = clEnqueueNDRangeKernel(queue, shift, 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
    err |= clFinish(queue);
    DIE_IF(err);
}

// Makes the kernels and buffers for each task, and saves what your launches leave in the buffers.
int main() {
    given::Steps steps;
    const std::vector<cl_float> x = lab::input<cl_float>("x");
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    const size_t count = numbers.size(); // x and y are as long

    cl_kernel saxpy = steps.kernel(steps.build(steps.program("../../kernels/saxpy.cl")), "saxpy");
    cl_mem out = steps.buffer(std::vector<cl_float>(count));
    run_saxpy(steps, saxpy, lab::input<cl_float>("a")[0], steps.buffer(x),
              steps.buffer(lab::input<cl_float>("y")), out, count);
    lab::save("saxpy", steps.read<cl_float>(out, count));

    cl_program program = steps.build(steps.program("../../kernels/arguments.cl"));
    const size_t group_size = lab::input<cl_uint>("group_size")[0];
    cl_kernel group_sum = steps.kernel(program, "group_sum");
    cl_mem sums = steps.buffer(std::vector<cl_int>(count / group_size));
    steps.arguments(group_sum, steps.buffer(numbers), sums);
    run_group_sum(steps, group_sum, count, group_size);
    lab::save("sums", steps.read<cl_int>(sums, count / group_size));

    cl_kernel horner_step = steps.kernel(program, "horner_step");
    cl_mem totals = steps.buffer(std::vector<cl_int>(count));
    steps.arguments(horner_step, steps.buffer(numbers), totals);
    run_polynomial(steps, horner_step, lab::input<cl_int>("coefficients"), count);
    lab::save("polynomial", steps.read<cl_int>(totals, count));

    cl_mem doubled = steps.buffer(numbers);
    run_twice(steps, steps.kernel(program, "twice"), doubled, count);
    lab::save("doubled", steps.read<cl_int>(doubled, count));

    cl_kernel scale = steps.kernel(program, "scale");
    cl_mem scaled = steps.buffer(x);
    steps.arguments(scale, scaled);
    run_scale(steps, scale, lab::input<double>("factor")[0], count);
    lab::save("scaled", steps.read<cl_float>(scaled, count));

    cl_kernel shift = steps.kernel(program, "shift");
    cl_mem shifted = steps.buffer(numbers);
    steps.arguments(shift, shifted);
    run_shift(steps.queue(), shift, lab::input<cl_int>("amount")[0], count);
    lab::save("shifted", steps.read<cl_int>(shifted, count));
    return 0;
}
