// launch FILE.cl KERNEL...: its input is a host array, and its output starts as a fill.
#include "../profiles/setup.h"

static cl_program build(const char* path) {
    static char text[1 << 14];
    FILE* file = fopen(path, "rb");
    REQUIRE(file != NULL && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    const char* source = text;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    CHECK(error);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static void launch(cl_program program, const char* name) {
    static cl_int in[ITEMS], out[ITEMS];
    cl_kernel kernel = clCreateKernel(program, name, &error);
    CHECK(error);
    cl_mem buffers[] = {make_buffer(CL_MEM_USE_HOST_PTR, in), make_buffer(CL_MEM_READ_WRITE, NULL)};
    const cl_int zero = 0;
    CHECK(clEnqueueFillBuffer(queue, buffers[1], &zero, sizeof zero, 0, BYTES, 0, NULL, NULL));
    for (cl_uint i = 0; i < 2; ++i) {
        CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    const size_t global = 64;
    const size_t local = 16;
    CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, BYTES, out, 0, NULL, NULL));
    CHECK(clReleaseMemObject(buffers[0]));
    CHECK(clReleaseMemObject(buffers[1]));
    CHECK(clReleaseKernel(kernel));
}

int main(int argc, char** argv) {
    set_up();
    cl_program program = build(argv[1]);
    for (int i = 2; i < argc; ++i) {
        launch(program, argv[i]);
    }
    CHECK(clReleaseProgram(program));
    return run_scenarios(NULL, 0, NULL);
}
