// Hosts that are correct but demanding: `threads`, `fork`, `loop N` (N faulty calls), `events N`, `hang`.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static cl_device_id device;
static cl_context context;
static cl_program program;

static void CL_CALLBACK release_event(cl_event event, cl_int status, void* data) {
    clReleaseEvent(event);
}

static void* work(void* total) {
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    const size_t n = 16;
    for (int round = 0; round < 100; ++round) {
        cl_int values[16] = {round};
        cl_event done = NULL;
        cl_kernel kernel = clCreateKernel(program, "twice", NULL);
        cl_mem data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
        clSetKernelArg(kernel, 0, sizeof data, &data);
        clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &n, NULL, 0, NULL, &done);
        clSetEventCallback(done, CL_COMPLETE, release_event, NULL);
        clEnqueueReadBuffer(queue, data, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
        clReleaseKernel(kernel);
        clReleaseMemObject(data);
        *(long*)total += values[0];
    }
    clFinish(queue);
    clReleaseCommandQueue(queue);
    return NULL;
}

static void threads(void) {
    pthread_t workers[4];
    long totals[4] = {0};
    for (int i = 0; i < 4; ++i) {
        pthread_create(&workers[i], NULL, work, &totals[i]);
    }
    for (int i = 0; i < 4; ++i) {
        pthread_join(workers[i], NULL);
        printf("%ld\n", totals[i]);
    }
}

static void loop(long calls) {
    size_t units = 0;
    for (long i = 0; i < calls; ++i) {
        clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    }
}

// Every other event is leaked.
static void events(long count) {
    for (long i = 0; i < count; ++i) {
        clCreateUserEvent(context, NULL);
        clReleaseEvent(clCreateUserEvent(context, NULL));
    }
}

static void hang(void) {
    cl_event never = clCreateUserEvent(context, NULL);
    puts("waiting");
    fflush(stdout);
    clWaitForEvents(1, &never);
}

int main(int argc, char** argv) {
    const char* mode = argc > 1 ? argv[1] : "";
    const long count = argc > 2 ? atol(argv[2]) : 0;
    if (strcmp(mode, "fork") == 0 && fork() != 0) {
        wait(NULL);
    }
    cl_platform_id platform = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    if (strcmp(mode, "threads") == 0) {
        const char* source = "kernel void twice(global int* data) { data[get_global_id(0)] *= 2; }";
        program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
        clBuildProgram(program, 0, NULL, NULL, NULL, NULL);
        threads();
        clReleaseProgram(program);
    } else if (strcmp(mode, "events") == 0) {
        events(count);
    } else if (strcmp(mode, "hang") == 0) {
        hang();
    } else {
        loop(count);
    }
    clReleaseContext(context);
    return 0;
}
