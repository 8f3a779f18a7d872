// Prints what a profile changes. Most of these scenarios are mistakes that a plain CPU device forgives.
#include "setup.h"

static cl_int in[ITEMS], out[ITEMS];

static cl_int read_first(cl_command_queue from, cl_mem buffer) {
    CHECK(clEnqueueReadBuffer(from, buffer, CL_TRUE, 0, BYTES, out, 0, NULL, NULL));
    return out[0];
}

static cl_kernel make_kernel(void) {
    const char* source = "__kernel void group(__global int* v) { v[get_global_id(0)] = get_local_size(0); }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    CHECK(clBuildProgram(program, 1, devices, NULL, NULL, NULL));
    return clCreateKernel(program, "group", &error);
}

static cl_int launch(cl_command_queue on, cl_kernel kernel, cl_mem buffer, const size_t* local) {
    const size_t items = ITEMS;
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    return clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, local, 0, NULL, NULL);
}

static void machine(void) {
    cl_platform_id first = NULL;
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(1, &first, NULL));
    printf("first platform: %d\n", clGetDeviceIDs(first, CL_DEVICE_TYPE_ALL, 0, NULL, &count));
    printf("gpu: %d\n", clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, NULL, &count));
    printf("devices: %u\n", device_count);
    char text[256] = "";
    printf("name fits: %d\n", clGetDeviceInfo(devices[0], CL_DEVICE_NAME, sizeof text, text, NULL));
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof text, text, NULL);
    printf("version: %.10s\n", text);
    const cl_device_info svm_capabilities = 0x1053;
    printf("newer query: %d\n", clGetDeviceInfo(devices[0], svm_capabilities, sizeof text, text, NULL));
}

static void limits(void) {
    cl_kernel kernel = make_kernel();
    cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);
    const size_t wide = 250;
    printf("wide group: %d\n", launch(queue, kernel, buffer, &wide));
    CHECK(launch(queue, kernel, buffer, NULL));
    printf("chosen group: %d\n", read_first(queue, buffer));
    clCreateBuffer(context, CL_MEM_READ_WRITE, (128 << 20) + 1, NULL, &error);
    printf("large buffer: %d\n", error);
    printf("last device: %d\n", launch(make_queue(devices[device_count - 1], 0), kernel, buffer, NULL));
}

static void memory(void) {
    printf("new buffer: %x\n", read_first(queue, make_buffer(CL_MEM_READ_WRITE, NULL)));
    cl_mem shared = make_buffer(CL_MEM_USE_HOST_PTR, in);
    const cl_int seven = 7;
    CHECK(clEnqueueFillBuffer(queue, shared, &seven, sizeof seven, 0, BYTES, 0, NULL, NULL));
    CHECK(clFinish(queue));
    printf("array without a map: %d\n", in[0]);
}

static void lateness(void) {
    cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);
    fill(in, 1);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, in, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, out, 0, NULL, NULL));
    CHECK(clFlush(queue));
    fill(in, 2);
    printf("before: %d\n", out[0]);
    CHECK(clFinish(queue));
    printf("after: %d\n", out[0]);
}

static void fill_twice(cl_command_queue first, cl_command_queue second) {
    cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);
    const cl_int values[] = {1, 2};
    CHECK(clEnqueueFillBuffer(first, buffer, &values[0], sizeof(cl_int), 0, BYTES, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(second, buffer, &values[1], sizeof(cl_int), 0, BYTES, 0, NULL, NULL));
    CHECK(clFinish(first));
    CHECK(clFinish(second));
    printf("last to run: %d\n", read_first(first, buffer));
}

static void order(void) {
    fill_twice(queue, queue);
    fill_twice(queue, make_queue(devices[0], 0));
    cl_command_queue any = make_queue(devices[0], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    fill_twice(any, any);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {
        {"machine", machine}, {"limits", limits}, {"memory", memory}, {"lateness", lateness}, {"order", order}};
    return run_scenarios(scenarios, COUNT(scenarios), argc > 1 ? argv[1] : NULL);
}
