// Mistake: The size given for the extensions string is sizeof of the pointer, not the size of the allocation.
// Expect: The query was given 8 bytes, the size of a pointer, while the string needs the size returned by the first call.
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

int main(void) {
    cl_platform_id platform;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    size_t needed = 0;
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS, 0, NULL, &needed));
    char* text = calloc(needed, 1);
    if (!text) {
        return 1;
    }
#ifdef FIXED
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS, needed, text, NULL));
#else
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_EXTENSIONS, sizeof(text), text, NULL)); // <-- here
#endif
    printf("extensions: %s\n", text);
    int wrong = strlen(text) == 0;
    free(text);
    printf("%d wrong values\n", wrong);
    return wrong ? 2 : 0;
}
