// The first steps of a program that assumes nothing about its machine.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define CHECK(call) REQUIRE((call) == CL_SUCCESS)

enum { ITEMS = 1000,
       BYTES = ITEMS * sizeof(cl_int),
       MOST = 16 };

static cl_int error;
static cl_platform_id platform;
static cl_device_id devices[MOST];
static cl_uint device_count;
static cl_context context;
static cl_command_queue queue;

static inline void require(int holds, const char* what, int line) {
    if (!holds) {
        printf("line %d: not true: %s\n", line, what);
        exit(1);
    }
}

static cl_command_queue make_queue(cl_device_id device, cl_command_queue_properties wanted) {
    cl_command_queue_properties offered = 0;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_QUEUE_PROPERTIES, sizeof offered, &offered, NULL));
    cl_command_queue made = clCreateCommandQueue(context, device, wanted & offered, &error);
    CHECK(error);
    return made;
}

static inline cl_mem make_buffer(cl_mem_flags flags, void* host) {
    cl_mem made = clCreateBuffer(context, flags, BYTES, host, &error);
    CHECK(error);
    return made;
}

static inline void fill(cl_int* values, cl_int with) {
    for (int i = 0; i < ITEMS; ++i) {
        values[i] = with;
    }
}

static inline void set_up(void) {
    cl_platform_id platforms[MOST];
    cl_uint count = 0;
    CHECK(clGetPlatformIDs(MOST, platforms, &count));
    for (cl_uint i = 0; i < count && platform == NULL; ++i) {
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST, devices, &device_count) == CL_SUCCESS) {
            platform = platforms[i];
        }
    }
    REQUIRE(platform != NULL);
    context = clCreateContext(NULL, device_count, devices, NULL, NULL, &error);
    CHECK(error);
    queue = make_queue(devices[0], 0);
}

struct Scenario {
    const char* name;
    void (*run)(void);
};

/// Runs the scenario that is named, or all of them.
static int run_scenarios(const struct Scenario* scenarios, size_t count, const char* name) {
    if (context == NULL) {
        set_up();
    }
    for (size_t i = 0; i < count; ++i) {
        if (name == NULL || strcmp(name, scenarios[i].name) == 0) {
            scenarios[i].run();
        }
    }
    CHECK(clReleaseCommandQueue(queue));
    CHECK(clReleaseContext(context));
    puts("done");
    return 0;
}
