// Lab 08 as a C programmer writes it: everything in main, with stdio for the files.
#include "../given.hpp"

#include <cstring>

#define TRY(call)                                                                                            \
    if ((err = (call)) != CL_SUCCESS) {                                                                      \
        fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, err);                                        \
        goto done;                                                                                           \
    }

const char* const amplify_file = "../../kernels/amplify.cl";
const char* const shapes_file = "../../kernels/shapes.cl";
const char* const cap_file = "../../kernels/cap.cl";

// Runs a kernel that changes the input numbers in place, and saves them as `result`.
void run(given::Steps& steps, cl_program program, const char* kernel_name, const char* result) {
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    cl_mem values = steps.buffer(numbers);
    cl_kernel kernel = steps.kernel(program, kernel_name);
    steps.arguments(kernel, values);
    steps.launch(kernel, numbers.size());
    lab::save(result, steps.read<cl_int>(values, numbers.size()));
}

int main() {
    given::Steps steps;
    cl_device_id device = steps.device();
    cl_program program, loaded = nullptr;
    char options[128];
    char* log = nullptr;
    unsigned char* binary = nullptr;
    FILE* file;
    size_t size;
    cl_int err;

    program = steps.program(amplify_file);
    snprintf(options, sizeof options, "-DFACTOR=%d -Werror -cl-mad-enable -cl-std=CL1.2",
             lab::input<cl_int>("factor")[0]);
    TRY(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr))
    run(steps, program, "amplify", "amplified");

    program = steps.program(shapes_file);
    err = clBuildProgram(program, 0, nullptr, "-no-such-option", nullptr, nullptr);
    if (err != CL_SUCCESS) {
        fprintf(stderr, "build: %s\n", lab::error_name(err));
        program = steps.program(shapes_file);
        TRY(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr))
    }
    run(steps, program, "negate", "negated");

    program = steps.program(cap_file);
    err = clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr);
    if (err != CL_SUCCESS) {
        fprintf(stderr, "build: %s\n", lab::error_name(err));
        TRY(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size))
        log = (char*)calloc(size + 1, 1);
        TRY(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, nullptr))
        fputs(log, stderr);
        program = steps.program(cap_file);
        snprintf(options, sizeof options, "-DLIMIT=(%d)", lab::input<cl_int>("limit")[0]);
        TRY(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr))
    }
    run(steps, program, "cap", "capped");

    program = steps.build(steps.program(shapes_file));
    TRY(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr))
    binary = (unsigned char*)malloc(size);
    TRY(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, nullptr))
    if (!(file = fopen("shapes.bin", "wb"))) {
        goto no_file;
    }
    fwrite(binary, 1, size, file);
    fclose(file);

    if (!(file = fopen("shapes.bin", "rb"))) {
        goto no_file;
    }
    memset(binary, 0, size);
    size = fread(binary, 1, size, file);
    fclose(file);
    loaded = clCreateProgramWithBinary(steps.context(), 1, &device, &size, (const unsigned char**)&binary,
                                       nullptr, &err);
    TRY(err)
    TRY(clBuildProgram(loaded, 0, nullptr, nullptr, nullptr, nullptr))
    run(steps, loaded, "negate", "from_binary");
    goto done;

no_file:
    perror("shapes.bin");
    err = CL_INVALID_BINARY;
done:
    if (loaded) {
        clReleaseProgram(loaded);
    }
    free(binary);
    free(log);
    return err == CL_SUCCESS ? 0 : 1;
}
