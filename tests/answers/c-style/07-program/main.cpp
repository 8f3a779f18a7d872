// Lab 07 as a C programmer writes it: malloc, explicit lengths and goto.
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

cl_program create_from_string(cl_context context, const char* source) {
    size_t length = strlen(source);
    cl_int err;
    cl_program program = clCreateProgramWithSource(context, 1, &source, &length, &err);
    DIE_IF(err);
    return program;
}

cl_program create_from_pieces(cl_context context, const std::vector<std::string_view>& pieces) {
    const char** strings = (const char**)malloc(pieces.size() * sizeof *strings);
    size_t* lengths = (size_t*)malloc(pieces.size() * sizeof *lengths);
    for (size_t i = 0; i < pieces.size(); i++) {
        strings[i] = pieces[i].data();
        lengths[i] = pieces[i].size();
    }
    cl_int err;
    cl_program program = clCreateProgramWithSource(context, pieces.size(), strings, lengths, &err);
    free(strings);
    free(lengths);
    DIE_IF(err);
    return program;
}

void describe(cl_program program) {
    size_t kernels, names_size, source_size;
    cl_int err = clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, nullptr);
    err |= clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, 0, nullptr, &names_size);
    err |= clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &source_size);
    DIE_IF(err);
    char* names = (char*)malloc(names_size);
    err = clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, names_size, names, nullptr);
    DIE_IF(err);
    printf("kernels: %zu\nnames: %s\nsource: %zu bytes\n", kernels, names, source_size);
    free(names);
}

cl_program copy_by_binary(cl_context context, cl_device_id device, cl_program built) {
    unsigned char* binary = nullptr;
    cl_program copy = nullptr;
    size_t size;
    cl_int status, err;
    TRY(clGetProgramInfo(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr))
    binary = (unsigned char*)malloc(size);
    TRY(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr))
    copy =
        clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&binary, &status, &err);
    TRY(err)
    TRY(status)
    TRY(clBuildProgram(copy, 1, &device, nullptr, nullptr, nullptr))
done:
    free(binary);
    if (err != CL_SUCCESS) {
        if (copy) {
            clReleaseProgram(copy);
        }
        exit(1);
    }
    return copy;
}

cl_program create_after_miscount(cl_context context, const char* source) {
    for (cl_uint count = 0; count < 2; count++) {
        cl_int err;
        cl_program program = clCreateProgramWithSource(context, count, &source, nullptr, &err);
        if (program) {
            return program;
        }
        printf("with a count of %u: %s\n", count, lab::error_name(err));
    }
    exit(1);
}

cl_program create_from_cache(cl_context context, cl_device_id device,
                             const std::vector<unsigned char>& cached, const char* source) {
    const unsigned char* bytes = &cached[0];
    size_t size = cached.size();
    cl_int err;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &err);
    if (err == CL_SUCCESS) {
        return program;
    }
    printf("stale cache: %s\n", lab::error_name(err));
    return create_from_string(context, source);
}

// The source of a kernel that replaces each element x of an array with `formula`.
std::string kernel_source(const std::string& name, const std::string& formula) {
    return "__kernel void " + name + "(__global int* values) {\n" +
           "    int x = values[get_global_id(0)];\n" + "    values[get_global_id(0)] = " + formula + ";\n}\n";
}

// Runs the kernel of each program that you return, and releases the program for you.
int main() {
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

    if (cl_program program = create_from_string(context, kernel_source("scale", "x * " + k).c_str())) {
        run(program, steps.kernel_if_any(program, "scale"), "scaled");
    }

    // Three views into one text. The bars between them are no part of the program.
    const std::string text =
        "#define K " + k + "\n|#define SHIFT(x) ((x) + K)\n|" + kernel_source("shift", "SHIFT(x)") + "|";
    std::vector<std::string_view> pieces;
    for (size_t start = 0; start < text.size(); start += pieces.back().size() + 1) {
        pieces.push_back(std::string_view(text).substr(start, text.find('|', start) - start));
    }
    if (cl_program program = create_from_pieces(context, pieces)) {
        run(program, steps.kernel_if_any(program, "shift"), "shifted");
    }

    cl_program built = steps.build(steps.program_of(kernel_source("flip", k + " - x").c_str()));
    describe(built);
    describe(steps.build(steps.program("../../kernels/shapes.cl")));
    if (cl_program program = copy_by_binary(context, device, built)) {
        run(program, steps.kernel(program, "flip"), "flipped");
    }

    if (cl_program program = create_after_miscount(context, kernel_source("lower", "x - " + k).c_str())) {
        run(program, steps.kernel_if_any(program, "lower"), "lowered");
    }

    std::fflush(stdout); // some drivers end the program when they see a bad binary
    const std::string junk = "This file was once a program's binary, until somebody saved a letter over it.";
    const std::string source = kernel_source("cap", "min(x, " + k + ")");
    if (cl_program program = create_from_cache(context, device, {junk.begin(), junk.end()}, source.c_str())) {
        run(program, steps.kernel_if_any(program, "cap"), "capped");
    }
    return 0;
}
