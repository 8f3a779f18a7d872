// Lab 09 as a C programmer writes it: everything in main, and all releases at its end.
#include "../given.hpp"

#include <cstring>

#define TRY(call)                                                                                            \
    if ((err = (call)) != CL_SUCCESS) {                                                                      \
        fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, err);                                        \
        goto done;                                                                                           \
    }

int main() {
    const char* const shapes_file = "../../kernels/shapes.cl";
    given::Steps steps;
    cl_program program = steps.build(steps.program(shapes_file));
    cl_program unbuilt = steps.program(shapes_file);
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    const size_t count = numbers.size();
    cl_mem in = steps.buffer(numbers);
    cl_mem out = steps.buffer(std::vector<cl_int>(count));
    cl_mem values = steps.buffer(numbers);
    cl_kernel square = nullptr, negate = nullptr, add_constant = nullptr;
    cl_kernel* all = nullptr;
    char* name = nullptr;
    cl_uint n = 0, arguments;
    size_t size;
    cl_int err;

    square = clCreateKernel(program, "square", &err);
    TRY(err)
    steps.arguments(square, in, out);
    steps.launch(square, count);
    lab::save("squares", steps.read<cl_int>(out, count));

    TRY(clCreateKernelsInProgram(program, 0, nullptr, &n))
    all = (cl_kernel*)calloc(n, sizeof *all);
    TRY(clCreateKernelsInProgram(program, n, all, nullptr))
    for (cl_uint i = 0; i < n; i++) {
        TRY(clGetKernelInfo(all[i], CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size))
        free(name);
        name = (char*)malloc(size);
        err = clGetKernelInfo(all[i], CL_KERNEL_FUNCTION_NAME, size, name, nullptr);
        err |= clGetKernelInfo(all[i], CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, nullptr);
        TRY(err)
        printf("%s/%u\n", name, arguments);
    }

    TRY(clGetKernelWorkGroupInfo(square, steps.device(), CL_KERNEL_WORK_GROUP_SIZE, sizeof size, &size,
                                 nullptr))
    printf("work-group limit: %zu\n", size);

    if (!(negate = clCreateKernel(program, "invert", &err))) {
        printf("invert: %s\n", lab::error_name(err));
        negate = clCreateKernel(program, "negate", &err);
        TRY(err)
    }
    steps.arguments(negate, values);
    steps.launch(negate, count);
    lab::save("negated", steps.read<cl_int>(values, count));

    if (!(add_constant = clCreateKernel(unbuilt, "add_constant", &err))) {
        printf("add_constant: %s\n", lab::error_name(err));
        TRY(clBuildProgram(unbuilt, 0, nullptr, nullptr, nullptr, nullptr))
        add_constant = clCreateKernel(unbuilt, "add_constant", &err);
        TRY(err)
    }
    steps.arguments(add_constant, in, out, lab::input<cl_int>("amount")[0]);
    steps.launch(add_constant, count);
    lab::save("raised", steps.read<cl_int>(out, count));

done:
    for (cl_uint i = 0; all && i < n && all[i]; i++) {
        clReleaseKernel(all[i]);
    }
    for (cl_kernel kernel : {square, negate, add_constant}) {
        if (kernel) {
            clReleaseKernel(kernel);
        }
    }
    free(all);
    free(name);
    return -err;
}
