// Mistake: The source string is cast to const char ** instead of having its address taken.
// Expect: strings[0] is not a readable address (it holds the first characters of the source), so pass &text.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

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
    const char* text = source;
#ifdef FIXED
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, &err);
#else
    cl_program program = clCreateProgramWithSource(context, 1, (const char**)text, NULL, &err); // <-- here
#endif
    CHECK(err);
    CHECK(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    CHECK(clReleaseProgram(program));
    CHECK(clReleaseContext(context));
    printf("program built\n");
    return 0;
}
