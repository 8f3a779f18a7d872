// Lab 07 with owners and exceptions: every program from source comes from one function.
#include "../given.hpp"

#include <iostream>
#include <memory>
#include <stdexcept>
#include <string_view>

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
using Program = Owned<cl_program, clReleaseProgram>;
using Bytes = std::vector<unsigned char>;

template <typename T>
std::vector<T> ask(cl_program program, cl_program_info what) {
    size_t bytes = 0;
    must(clGetProgramInfo(program, what, 0, nullptr, &bytes));
    std::vector<T> answer(bytes / sizeof(T));
    must(clGetProgramInfo(program, what, bytes, answer.data(), nullptr));
    return answer;
}

Program from_binary(cl_context context, cl_device_id device, const Bytes& binary) {
    const size_t size = binary.size();
    const unsigned char* start = binary.data();
    return Program(make(clCreateProgramWithBinary, context, 1, &device, &size, &start, nullptr));
}

cl_program from_texts(cl_context context, const std::vector<std::string_view>& texts) {
    std::vector<const char*> starts(texts.size());
    std::vector<size_t> sizes(texts.size());
    std::transform(texts.begin(), texts.end(), starts.begin(), [](auto text) { return text.data(); });
    std::transform(texts.begin(), texts.end(), sizes.begin(), [](auto text) { return text.size(); });
    return make(clCreateProgramWithSource, context, texts.size(), starts.data(), sizes.data());
}

cl_program from_text(cl_context context, std::string_view text) {
    return from_texts(context, {text});
}

cl_program cached_or_fresh(cl_context context, cl_device_id device, const Bytes& cached, const char* source) {
    try {
        return from_binary(context, device, cached).release();
    } catch (const Failure& failure) {
        std::cout << "The cache is no good: " << failure.what() << std::endl;
        return from_text(context, source);
    }
}

cl_program on_second_try(cl_context context, const char* source) {
    try {
        return make(clCreateProgramWithSource, context, 0, &source, nullptr);
    } catch (const Failure& failure) {
        std::cout << "No strings: " << failure.what() << std::endl;
        return from_text(context, source);
    }
}

cl_program duplicate(cl_context context, cl_device_id device, cl_program built) {
    std::vector<Bytes> binaries;
    for (const size_t size : ask<size_t>(built, CL_PROGRAM_BINARY_SIZES)) {
        binaries.emplace_back(size);
    }
    std::vector<unsigned char*> rooms(binaries.size());
    std::transform(binaries.begin(), binaries.end(), rooms.begin(), [](Bytes& room) { return room.data(); });
    must(clGetProgramInfo(built, CL_PROGRAM_BINARIES, rooms.size() * sizeof rooms[0], rooms.data(), nullptr));
    Program copy = from_binary(context, device, binaries.front());
    must(clBuildProgram(copy.get(), 0, nullptr, "", nullptr, nullptr));
    return copy.release();
}

void summarise(cl_program program) {
    std::cout << "Source: " << ask<char>(program, CL_PROGRAM_SOURCE).size() << " bytes\n";
    std::cout << "Names: [" << ask<char>(program, CL_PROGRAM_KERNEL_NAMES).data() << "]\n";
    std::cout << "Kernels: " << ask<size_t>(program, CL_PROGRAM_NUM_KERNELS).front() << '\n';
}

// The source of a kernel that replaces each element x of an array with `formula`.
std::string kernel_source(const std::string& name, const std::string& formula) {
    return "__kernel void " + name + "(__global int* values) {\n" +
           "    int x = values[get_global_id(0)];\n" + "    values[get_global_id(0)] = " + formula + ";\n}\n";
}

// Runs the kernel of each program that you return, and releases the program for you.
int run_lab() {
    given::Steps steps;
    cl_context context = steps.context();
    cl_device_id device = steps.device();
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    const std::string k = std::to_string(lab::input<cl_int>("k")[0]);
    const auto run = [&](cl_program program, cl_kernel kernel, const char* result) {
        if (kernel != nullptr) {
            cl_mem values = steps.buffer(numbers);
            steps.arguments(kernel, values);
            steps.launch(kernel, numbers.size());
            lab::save(result, steps.read<cl_int>(values, numbers.size()));
        }
        clReleaseProgram(program);
    };

    if (cl_program program = from_text(context, kernel_source("scale", "x * " + k).c_str())) {
        run(program, steps.kernel_if_any(program, "scale"), "scaled");
    }

    // Three views into one text. The bars between them are no part of the program.
    const std::string text =
        "#define K " + k + "\n|#define SHIFT(x) ((x) + K)\n|" + kernel_source("shift", "SHIFT(x)") + "|";
    std::vector<std::string_view> pieces;
    for (size_t start = 0; start < text.size(); start += pieces.back().size() + 1) {
        pieces.push_back(std::string_view(text).substr(start, text.find('|', start) - start));
    }
    if (cl_program program = from_texts(context, pieces)) {
        run(program, steps.kernel_if_any(program, "shift"), "shifted");
    }

    cl_program built = steps.build(steps.program_of(kernel_source("flip", k + " - x").c_str()));
    summarise(built);
    summarise(steps.build(steps.program("../../kernels/shapes.cl")));
    if (cl_program program = duplicate(context, device, built)) {
        run(program, steps.kernel(program, "flip"), "flipped");
    }

    if (cl_program program = on_second_try(context, kernel_source("lower", "x - " + k).c_str())) {
        run(program, steps.kernel_if_any(program, "lower"), "lowered");
    }

    std::fflush(stdout); // some drivers end the program when they see a bad binary
    const std::string junk = "This file was once a program's binary, until somebody saved a letter over it.";
    const std::string source = kernel_source("cap", "min(x, " + k + ")");
    if (cl_program program = cached_or_fresh(context, device, {junk.begin(), junk.end()}, source.c_str())) {
        run(program, steps.kernel_if_any(program, "cap"), "capped");
    }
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
