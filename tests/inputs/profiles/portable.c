// Correct programs. Each must pass, and get no finding, under every profile and on every driver.
#include "setup.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

static const char* source = "__kernel void twice(__global int* v) { v[get_global_id(0)] *= 2; }";

static cl_program build(void) {
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
    CHECK(error);
    CHECK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    return program;
}

static cl_event launch(cl_program program, cl_command_queue on, cl_mem buffer, const cl_event* after) {
    cl_kernel kernel = clCreateKernel(program, "twice", &error);
    CHECK(error);
    CHECK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    const size_t items = ITEMS;
    cl_event event = NULL;
    CHECK(clEnqueueNDRangeKernel(on, kernel, 1, NULL, &items, NULL, after != NULL, after, &event));
    CHECK(clReleaseKernel(kernel));
    return event;
}

/// Writes on one queue, doubles on another and reads on the first, into the array that was written from.
static void round_trip(cl_program program, cl_command_queue transfers, cl_command_queue kernels) {
    cl_int values[ITEMS];
    fill(values, 21);
    cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);
    cl_event events[3];
    CHECK(clEnqueueWriteBuffer(transfers, buffer, CL_FALSE, 0, BYTES, values, 0, NULL, &events[0]));
    CHECK(clFlush(transfers));
    events[1] = launch(program, kernels, buffer, &events[0]);
    CHECK(clFlush(kernels));
    CHECK(clEnqueueReadBuffer(transfers, buffer, CL_FALSE, 0, BYTES, values, 1, &events[1], &events[2]));
    CHECK(clWaitForEvents(1, &events[2]));
    REQUIRE(values[0] == 42 && values[ITEMS - 1] == 42);
    for (int i = 0; i < 3; ++i) {
        CHECK(clReleaseEvent(events[i]));
    }
    CHECK(clReleaseMemObject(buffer));
}

static void every_device_from_binaries(void) {
    cl_program program = build();
    size_t sizes[MOST];
    unsigned char* binaries[MOST];
    size_t size = 0;
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, device_count * sizeof(size_t), sizes, &size));
    REQUIRE(size == device_count * sizeof(size_t));
    for (cl_uint i = 0; i < device_count; ++i) {
        binaries[i] = malloc(sizes[i]);
    }
    CHECK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, size, binaries, NULL));
    cl_program loaded = clCreateProgramWithBinary(context, device_count, devices, sizes,
                                                  (const unsigned char**)binaries, NULL, &error);
    CHECK(error);
    CHECK(clBuildProgram(loaded, device_count, devices, NULL, NULL, NULL));
    for (cl_uint i = 0; i < device_count; ++i) {
        cl_command_queue own = make_queue(devices[i], 0);
        cl_device_id reported = NULL;
        CHECK(clGetCommandQueueInfo(own, CL_QUEUE_DEVICE, sizeof(cl_device_id), &reported, NULL));
        REQUIRE(reported == devices[i]);
        round_trip(loaded, queue, own);
        CHECK(clReleaseCommandQueue(own));
        free(binaries[i]);
    }
    CHECK(clReleaseProgram(loaded));
    CHECK(clReleaseProgram(program));
}

static void out_of_order(void) {
    cl_program program = build();
    cl_command_queue any = make_queue(devices[0], CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    round_trip(program, any, any);
    static cl_int values[3][ITEMS];
    fill(values[0], 5);
    cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);
    CHECK(clEnqueueWriteBuffer(any, buffer, CL_FALSE, 0, BYTES, values[0], 0, NULL, NULL));
    CHECK(clEnqueueBarrierWithWaitList(any, 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(any, buffer, CL_FALSE, 0, BYTES, values[1], 0, NULL, NULL));
    CHECK(clEnqueueReadBuffer(any, buffer, CL_TRUE, 0, BYTES, values[2], 0, NULL, NULL));
    REQUIRE(values[2][7] == 5);
    CHECK(clFinish(any));
    REQUIRE(values[1][7] == 5);
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseCommandQueue(any));
    CHECK(clReleaseProgram(program));
}

static void host_array_through_maps(void) {
    static cl_int values[ITEMS];
    fill(values, 1);
    cl_program program = build();
    cl_mem buffer = make_buffer(CL_MEM_USE_HOST_PTR, values);
    cl_mem_flags flags = 0;
    CHECK(clGetMemObjectInfo(buffer, CL_MEM_FLAGS, sizeof flags, &flags, NULL));
    REQUIRE((flags & ~CL_MEM_READ_WRITE) == CL_MEM_USE_HOST_PTR);
    for (cl_int expected = 2; expected <= 6; expected += 4) {
        CHECK(clReleaseEvent(launch(program, queue, buffer, NULL)));
        cl_int* mapped = clEnqueueMapBuffer(queue, buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, 0, BYTES, 0,
                                            NULL, NULL, &error);
        CHECK(error);
        CHECK(clFinish(queue));
        REQUIRE(mapped == values && values[9] == expected);
        values[9] = 3;
        CHECK(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
    }
    CHECK(clFinish(queue));
    CHECK(clReleaseMemObject(buffer));
    CHECK(clReleaseProgram(program));
}

/// The array's neighbours on the stack are used while the read is pending, and the array only afterwards.
static void polling_and_many_commands(void) {
    struct {
        cl_int before, values[ITEMS], after;
    } host = {0};
    cl_int* source_values = calloc(ITEMS, sizeof(cl_int));
    source_values[3] = 8;
    cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);
    for (int i = 0; i < 150; ++i) {
        CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, source_values, 0, NULL, NULL));
    }
    cl_event read = NULL;
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, host.values, 0, NULL, &read));
    host.before = host.after = source_values[3];
    CHECK(clFlush(queue));
    for (cl_int status = CL_QUEUED; status != CL_COMPLETE; usleep(100)) {
        CHECK(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    }
    free(source_values);
    CHECK(clWaitForEvents(1, &read));
    REQUIRE(host.values[3] == host.after);
    CHECK(clReleaseEvent(read));
    CHECK(clReleaseMemObject(buffer));
}

/// The source of a write is filled after the call, but before the user event that the write waits for.
static void user_event(void) {
    static cl_int in[ITEMS], out[ITEMS];
    cl_mem buffer = make_buffer(CL_MEM_READ_WRITE, NULL);
    cl_event ready = clCreateUserEvent(context, &error);
    CHECK(error);
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, in, 1, &ready, NULL));
    fill(in, 4);
    CHECK(clSetUserEventStatus(ready, CL_COMPLETE));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES, out, 0, NULL, NULL));
    CHECK(clReleaseEvent(ready));
    CHECK(clReleaseMemObject(buffer));
}

static void CL_CALLBACK raise_flag(cl_event event, cl_int status, void* flag) {
    atomic_store((atomic_int*)flag, event != NULL && status == CL_COMPLETE);
}

static void* finish_queue(void* unused) {
    CHECK(clFinish(queue));
    return unused;
}

static void wait_elsewhere(int by_callback) {
    static cl_int in[ITEMS], out[ITEMS];
    fill(in, 6 + by_callback);
    cl_mem buffer = make_buffer(CL_MEM_COPY_HOST_PTR, in);
    cl_event read = NULL;
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, BYTES, out, 0, NULL, &read));
    if (by_callback) {
        static atomic_int flag;
        CHECK(clSetEventCallback(read, CL_COMPLETE, raise_flag, &flag));
        CHECK(clFlush(queue));
        while (!atomic_load(&flag)) {
            usleep(100);
        }
    } else {
        pthread_t thread = 0;
        REQUIRE(pthread_create(&thread, NULL, finish_queue, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    REQUIRE(out[1] == 6 + by_callback);
    CHECK(clReleaseEvent(read));
    CHECK(clReleaseMemObject(buffer));
}

static void callback(void) {
    wait_elsewhere(1);
}

static void other_thread(void) {
    wait_elsewhere(0);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {
        {"devices", every_device_from_binaries},
        {"out-of-order", out_of_order},
        {"maps", host_array_through_maps},
        {"polling", polling_and_many_commands},
        {"user-event", user_event},
        {"thread", other_thread},
        {"callback", callback},
    };
    return run_scenarios(scenarios, COUNT(scenarios), argc > 1 ? argv[1] : NULL);
}
