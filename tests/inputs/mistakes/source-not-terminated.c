// Mistake: The source is loaded into reused memory with no terminating zero and no length is given.
// Expect: The source has stray bytes after its last line, so terminate the string or pass its length.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                                        \
    do {                                                                   \
        cl_int e_ = (call);                                                \
        if (e_ != CL_SUCCESS) {                                            \
            fprintf(stderr, "OpenCL error %d at line %d\n", e_, __LINE__); \
            exit(1);                                                       \
        }                                                                  \
    } while (0)

static const char* source =
    "__kernel void one(__global int *out) { out[0] = 1; }\n";

int main(void) {
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    cl_device_id device;
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    cl_int err;
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
    CHECK(err);
    char storage[256] = {0};
    memset(storage, 0xCD, 100); // left over from an earlier use
    size_t length = strlen(source);
    // NOLINTNEXTLINE(bugprone-not-null-terminated-result): that is the mistake
    memcpy(storage, source, length);
    const char* text = storage;
#ifdef FIXED
    cl_program program = clCreateProgramWithSource(context, 1, &text, &length, &err);
#else
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, &err); // <-- here
#endif
    CHECK(err);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseContext(context));
    printf("program built\n");
    return 0;
}
