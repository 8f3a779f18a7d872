// Lab 09 with owners and exceptions: a main of its own, which does the tasks last to first.
#include "../given.hpp"

#include <iostream>
#include <map>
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
using Kernel = Owned<cl_kernel, clReleaseKernel>;

const char* const shapes_file = "../../kernels/shapes.cl";

Kernel kernel_of(cl_program program, const char* name) {
    return Kernel(make(clCreateKernel, program, name));
}

template <typename Recover>
Kernel kernel_or(cl_program program, const char* name, Recover recover) {
    try {
        return kernel_of(program, name);
    } catch (const Failure& failure) {
        std::cout << "Cannot make " << name << ": " << failure.what() << '\n';
    }
    return recover();
}

void catalogue(cl_program program) {
    cl_uint count = 0;
    must(clCreateKernelsInProgram(program, 0, nullptr, &count));
    std::vector<cl_kernel> handles(count);
    must(clCreateKernelsInProgram(program, count, handles.data(), &count));
    const std::vector<Kernel> kernels(handles.begin(), handles.end());

    std::map<std::string, cl_uint> arities;
    for (const Kernel& kernel : kernels) {
        size_t size = 0;
        must(clGetKernelInfo(kernel.get(), CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size));
        std::vector<char> name(size);
        must(clGetKernelInfo(kernel.get(), CL_KERNEL_FUNCTION_NAME, size, name.data(), nullptr));
        must(clGetKernelInfo(kernel.get(), CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &arities[name.data()],
                             nullptr));
    }
    for (const auto& [name, arity] : arities) {
        std::cout << arity << " argument(s) go to " << name << "()\n";
    }
}

int run_lab() {
    given::Steps steps;
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    const auto run = [&](const Kernel& kernel, const char* result, cl_mem out, auto... arguments) {
        steps.arguments(kernel.get(), arguments...);
        steps.launch(kernel.get(), numbers.size());
        lab::save(result, steps.read<cl_int>(out, numbers.size()));
    };
    cl_mem in = steps.buffer(numbers);
    cl_mem out = steps.buffer(std::vector<cl_int>(numbers.size()));

    cl_program unbuilt = steps.program(shapes_file);
    const Kernel add_constant = kernel_or(unbuilt, "add_constant", [&] {
        cl_device_id device = steps.device();
        must(clBuildProgram(unbuilt, 1, &device, "", nullptr, nullptr));
        return kernel_of(unbuilt, "add_constant");
    });
    run(add_constant, "raised", out, in, out, lab::input<cl_int>("amount")[0]);

    cl_program program = steps.build(steps.program(shapes_file));
    cl_mem values = steps.buffer(numbers);
    run(kernel_or(program, "invert", [&] { return kernel_of(program, "negate"); }), "negated", values,
        values);

    size_t limit = 0;
    must(clGetKernelWorkGroupInfo(steps.kernel(program, "square"), nullptr, CL_KERNEL_WORK_GROUP_SIZE,
                                  sizeof limit, &limit, nullptr));
    std::cout << "Work-group limit = " << limit << '\n';

    catalogue(program);
    run(kernel_of(program, "square"), "squares", out, in, out);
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
