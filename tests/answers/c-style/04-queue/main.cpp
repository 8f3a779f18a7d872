// Lab 04 as a C programmer writes it: goto for clean-up, and clFinish between the queues.
#define CL_TARGET_OPENCL_VERSION 300
#include "../given.hpp"

#include <cstring>

#define TRY(call)                                                                                            \
    if ((err = (call)) != CL_SUCCESS) {                                                                      \
        fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, err);                                        \
        goto done;                                                                                           \
    }

cl_command_queue create_with_bits(cl_context context, cl_device_id device, cl_command_queue_properties bits) {
    cl_int err;
    cl_command_queue queue;
retry:
    queue = clCreateCommandQueue(context, device, bits, &err);
    if (err != CL_SUCCESS) {
        printf("no queue with bits %#llx: %s\n", (unsigned long long)bits, lab::error_name(err));
        if (bits == 0) {
            exit(1);
        }
        bits = 0;
        goto retry;
    }
    return queue;
}
#define create_plain(context, device) create_with_bits(context, device, 0)
#define create_out_of_order(context, device)                                                                 \
    create_with_bits(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)

cl_command_queue create_by_version(cl_platform_id platform, cl_context context, cl_device_id device,
                                   cl_command_queue_properties bits) {
    const cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, bits, 0};
    cl_command_queue queue = nullptr;
    char* version = nullptr;
    size_t size;
    cl_int err;
    TRY(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, 0, nullptr, &size))
    version = (char*)malloc(size);
    TRY(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, size, version, nullptr))
    queue = strncmp(version, "OpenCL 1.", 9) == 0
                ? clCreateCommandQueue(context, device, bits, &err)
                : clCreateCommandQueueWithProperties(context, device, list, &err);
    TRY(err)
done:
    free(version);
    if (err != CL_SUCCESS) {
        exit(1);
    }
    return queue;
}

void time_write(cl_context context, cl_device_id device, cl_mem buffer, const std::vector<cl_int>& values) {
    cl_event event = nullptr;
    cl_ulong start, end;
    cl_int err;
    cl_command_queue queue = clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, &err);
    TRY(err)
    TRY(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 4 * values.size(), &values[0], 0, nullptr, &event))
    TRY(clWaitForEvents(1, &event))
    err = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 8, &end, nullptr);
    err |= clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, 8, &start, nullptr);
    TRY(err)
    printf("the write took %llu ns (%.3f ms)\n", (unsigned long long)(end - start), (end - start) / 1e6);
done:
    if (event) {
        clReleaseEvent(event);
    }
    if (queue) {
        clReleaseCommandQueue(queue);
    }
    if (err != CL_SUCCESS) {
        exit(1);
    }
}

void relay(cl_context context, cl_device_id device, cl_mem from, cl_mem via, cl_mem to, size_t bytes) {
    cl_mem stops[] = {from, via, to};
    cl_command_queue queues[2] = {nullptr, nullptr};
    cl_int err;
    for (int i = 0; i < 2; i++) {
        queues[i] = clCreateCommandQueue(context, device, 0, &err);
        TRY(err)
        TRY(clEnqueueCopyBuffer(queues[i], stops[i], stops[i + 1], 0, 0, bytes, 0, nullptr, nullptr))
        TRY(clFinish(queues[i]))
    }
done:
    for (cl_command_queue queue : queues) {
        if (queue) {
            clReleaseCommandQueue(queue);
        }
    }
    if (err != CL_SUCCESS) {
        exit(1);
    }
}

// Runs a kernel of its own on each queue that you return, and releases the queue for you.
int main() {
    given::Steps steps;
    cl_context context = steps.context();
    cl_device_id device = steps.device();
    const std::vector<cl_int> numbers = lab::input<cl_int>("numbers");
    const std::vector<cl_int> zeros(numbers.size());
    cl_program program = steps.build(steps.program("../../kernels/in_place.cl"));
    const auto run = [&](cl_command_queue queue, const char* name) {
        if (queue != nullptr) {
            cl_kernel kernel = steps.kernel(program, name);
            cl_mem values = steps.buffer(numbers);
            steps.arguments(kernel, values);
            steps.launch_on(queue, kernel, numbers.size());
            lab::save(name, steps.read<cl_int>(values, numbers.size()));
            clReleaseCommandQueue(queue);
        }
    };

    run(create_plain(context, device), "twice");
    run(create_by_version(steps.platform(), context, device, CL_QUEUE_PROFILING_ENABLE), "cube");

    cl_mem target = steps.buffer(zeros);
    time_write(context, device, target, numbers);
    lab::save("written", steps.read<cl_int>(target, numbers.size()));

    cl_mem last = steps.buffer(zeros);
    relay(context, device, steps.buffer(numbers), steps.buffer(zeros), last, numbers.size() * sizeof(cl_int));
    lab::save("relayed", steps.read<cl_int>(last, numbers.size()));

    run(create_out_of_order(context, device), "add_index");
    const cl_command_queue_properties unknown_bit = 1 << 20;
    run(create_with_bits(context, device, unknown_bit), "magnitude");
    return 0;
}
