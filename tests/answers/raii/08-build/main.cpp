// Lab 08 with owners and exceptions: the C++ bindings, whose BuildError carries the log.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include "../given.hpp"

#include <CL/opencl.hpp>
#include <iostream>
#include <iterator>
#include <sstream>
#include <utility>

const char* const amplify_file = "../../kernels/amplify.cl";
const char* const shapes_file = "../../kernels/shapes.cl";
const char* const cap_file = "../../kernels/cap.cl";

cl_program compile(cl_program program, cl_device_id device, const std::string& options = "") {
    cl::Program(program, true).build({cl::Device(device, true)}, options.c_str());
    return program;
}

cl_program restore(cl_context context, cl_device_id device, const char* path) {
    std::ifstream file(path, std::ios::binary);
    const cl::Program::Binaries binaries = {{std::istreambuf_iterator<char>(file), {}}};
    cl::Program program(cl::Context(context, true), {cl::Device(device, true)}, binaries);
    compile(program(), device);
    return std::exchange(program(), nullptr);
}

void store(cl_program built, const char* path) {
    const auto binaries = cl::Program(built, true).getInfo<CL_PROGRAM_BINARIES>();
    std::ofstream file(path, std::ios::binary);
    std::copy(binaries.at(0).begin(), binaries.at(0).end(), std::ostreambuf_iterator<char>(file));
}

cl_program repair(cl_program program, cl_program spare, cl_device_id device, int limit) {
    try {
        return compile(program, device);
    } catch (const cl::BuildError& error) {
        std::cout << "The build ended with " << lab::error_name(error.err()) << ":\n";
        for (const auto& [built_for, log] : error.getBuildLog()) {
            std::istringstream lines(log);
            for (std::string line; std::getline(lines, line);) {
                std::cout << "  | " << line << '\n';
            }
        }
    }
    return compile(spare, device, "-Werror -D LIMIT=" + std::to_string(limit));
}

cl_program without_nonsense(cl_program program, cl_program spare, cl_device_id device) {
    try {
        return compile(program, device, "-no-such-option");
    } catch (const cl::BuildError& error) {
        std::cout << lab::error_name(error.err()) << '\n';
    }
    return compile(spare, device);
}

cl_program tuned(cl_program program, cl_device_id device, int factor) {
    std::ostringstream options;
    for (const char* option : {"-cl-std=CL1.2", "-cl-mad-enable", "-Werror", "-D"}) {
        options << ' ' << option;
    }
    options << " FACTOR=" << factor;
    return compile(program, device, options.str());
}

// Runs a kernel that changes the input numbers in place, and saves them as `result`.
void run(given::Steps& steps, cl_program program, const char* kernel_name, const char* result) {
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    cl_mem values = steps.buffer(numbers);
    cl_kernel kernel = steps.kernel(program, kernel_name);
    steps.arguments(kernel, values);
    steps.launch(kernel, numbers.size());
    lab::save(result, steps.read<cl_int>(values, numbers.size()));
}

// Runs a kernel from each program that you return, and releases the programs for you.
int run_lab() {
    given::Steps steps;
    cl_device_id device = steps.device();
    const int factor = lab::input<cl_int>("factor")[0];
    const int limit = lab::input<cl_int>("limit")[0];

    if (cl_program built = tuned(steps.program(amplify_file), device, factor)) {
        run(steps, built, "amplify", "amplified");
    }
    if (cl_program built = without_nonsense(steps.program(shapes_file), steps.program(shapes_file), device)) {
        run(steps, built, "negate", "negated");
    }
    if (cl_program built = repair(steps.program(cap_file), steps.program(cap_file), device, limit)) {
        run(steps, built, "cap", "capped");
    }
    store(steps.build(steps.program(shapes_file)), "shapes.bin");
    if (cl_program loaded = restore(steps.context(), device, "shapes.bin")) {
        run(steps, loaded, "negate", "from_binary");
        clReleaseProgram(loaded);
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
