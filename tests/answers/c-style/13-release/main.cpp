// Lab 13 as a C programmer writes it: everything in main, with one block of clean-up.
#include "../given.hpp"

#include <cstring>

#define TRY(call)                                                                                            \
    if ((err = (call)) != CL_SUCCESS) {                                                                      \
        fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, err);                                        \
        goto done;                                                                                           \
    }

#define RELEASE(kind, handle)                                                                                \
    if (handle) {                                                                                            \
        clRelease##kind(handle);                                                                             \
        (handle) = nullptr;                                                                                  \
    }

int main() {
    const cl_float a = lab::input<cl_float>("a")[0];
    const std::vector<cl_float> x = lab::input<cl_float>("x");
    const std::vector<cl_float> y = lab::input<cl_float>("y");
    std::vector<cl_float> results(x.size());
    const size_t n = y.size(), bytes = n * sizeof(cl_float);
    cl_platform_id* platforms = nullptr;
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue queue = nullptr;
    cl_mem mem[3] = {nullptr, nullptr, nullptr};
    cl_program program = nullptr;
    cl_kernel kernel = nullptr;
    cl_event event = nullptr;
    char* source = nullptr;
    FILE* file;
    size_t length;
    cl_uint count;
    cl_int err;

    TRY(clGetPlatformIDs(0, nullptr, &count))
    platforms = (cl_platform_id*)malloc(count * sizeof *platforms);
    TRY(clGetPlatformIDs(count, platforms, nullptr))
    err = CL_DEVICE_NOT_FOUND;
    for (cl_uint i = 0; i < count && err == CL_DEVICE_NOT_FOUND; i++) {
        err = clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
    }
    TRY(err)

    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &err);
    TRY(err)
    queue = clCreateCommandQueue(context, device, 0, &err);
    TRY(err)
    for (cl_mem& buffer : mem) {
        buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, nullptr, &err);
        TRY(err)
    }

    if (!(file = fopen("../../kernels/saxpy.cl", "rb"))) {
        perror("saxpy.cl");
        err = CL_INVALID_VALUE;
        goto done;
    }
    fseek(file, 0, SEEK_END);
    length = ftell(file);
    rewind(file);
    source = (char*)malloc(length);
    length = fread(source, 1, length, file);
    fclose(file);
    program = clCreateProgramWithSource(context, 1, (const char**)&source, &length, &err);
    TRY(err)
    TRY(clBuildProgram(program, 1, &device, nullptr, nullptr, nullptr))
    kernel = clCreateKernel(program, "saxpy", &err);
    TRY(err)

    err = clSetKernelArg(kernel, 0, sizeof a, &a);
    for (int i = 0; i < 3; i++) {
        err |= clSetKernelArg(kernel, i + 1, sizeof(cl_mem), mem + i);
    }
    err |= clEnqueueWriteBuffer(queue, mem[1], CL_TRUE, 0, bytes, &y[0], 0, nullptr, nullptr);
    TRY(err)
    for (size_t at = 0; at < x.size(); at += n) {
        TRY(clEnqueueWriteBuffer(queue, mem[0], CL_FALSE, 0, bytes, &x[at], 0, nullptr, nullptr))
        TRY(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &n, nullptr, 0, nullptr, &event))
        TRY(clEnqueueReadBuffer(queue, mem[2], CL_FALSE, 0, bytes, &results[at], 1, &event, nullptr))
        RELEASE(Event, event)
    }
    TRY(clFinish(queue))
    lab::save("saxpy", results);

done:
    if (err != CL_SUCCESS && queue) {
        clFinish(queue); // a transfer may still use the vectors
    }
    RELEASE(Event, event)
    RELEASE(Kernel, kernel)
    RELEASE(Program, program)
    for (cl_mem& buffer : mem) {
        RELEASE(MemObject, buffer)
    }
    RELEASE(CommandQueue, queue)
    RELEASE(Context, context)
    free(source);
    free(platforms);
    return err != CL_SUCCESS;
}
