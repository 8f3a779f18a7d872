// Lab 01 as a C programmer writes it: everything in main.
#include "../given.hpp"

#include <cstring>

#define TRY(call)                                                                                            \
    if ((err = (call)) != CL_SUCCESS) {                                                                      \
        fprintf(stderr, "line %d: OpenCL error %d\n", __LINE__, err);                                        \
        goto done;                                                                                           \
    }

int main() {
    static const char* const labels[] = {"NAME", "VENDOR", "VERSION", "PROFILE", "EXTENSIONS"};
    static const cl_platform_info queries[] = {CL_PLATFORM_NAME, CL_PLATFORM_VENDOR, CL_PLATFORM_VERSION,
                                               CL_PLATFORM_PROFILE, CL_PLATFORM_EXTENSIONS};
    static const char* const words[] = {"NVIDIA", "AMD", "Intel", "Computing", "Spare", "Platform"};
    given::Steps steps;
    cl_platform_id* ids = nullptr;
    char* text = nullptr;
    cl_uint n = 0;
    size_t size = 0;

    cl_int err = clGetPlatformIDs(0, nullptr, &n);
    if (err == CL_PLATFORM_NOT_FOUND_KHR) {
        printf("no platforms (%s)\n", lab::error_name(err));
        puts("Install an OpenCL driver, such as PoCL, and run this again.");
        return 0;
    }
    TRY(err)
    ids = (cl_platform_id*)malloc(n * sizeof *ids);
    TRY(clGetPlatformIDs(n, ids, nullptr))
    printf("platforms listed: %u\n", n);

    for (cl_uint i = 0; i < n; i++) {
        printf("platform %u\n", i);
        for (int q = 0; q < 5; q++) {
            TRY(clGetPlatformInfo(ids[i], queries[q], 0, nullptr, &size))
            free(text);
            text = (char*)malloc(size + 1);
            TRY(clGetPlatformInfo(ids[i], queries[q], size + 1, text, nullptr))
            printf("  %-12s= %s\n", labels[q], text);
        }
    }

    for (const char* word : words) {
        cl_uint i = 0;
        for (; i < n; i++) {
            TRY(clGetPlatformInfo(ids[i], CL_PLATFORM_NAME, 0, nullptr, &size))
            free(text);
            text = (char*)malloc(size);
            TRY(clGetPlatformInfo(ids[i], CL_PLATFORM_NAME, size, text, nullptr))
            if (strstr(text, word) != nullptr) {
                break;
            }
        }
        if (i < n) {
            printf("search for %s: position %u\n", word, i);
        } else {
            printf("search for %s: none\n", word);
        }
    }

    for (int q = 0; q < 2; q++) {
        err = clGetPlatformInfo(steps.platform(), q == 0 ? CL_PLATFORM_ICD_SUFFIX_KHR : CL_DEVICE_NAME, 0,
                                nullptr, &size);
        if (err != CL_SUCCESS) {
            printf("the query gave %s\n", lab::error_name(err));
        }
        printf("%s: %s\n", q == 0 ? "CL_PLATFORM_ICD_SUFFIX_KHR" : "CL_DEVICE_NAME",
               err == CL_SUCCESS ? "answered" : "refused");
    }
    err = CL_SUCCESS;

done:
    free(text);
    free(ids);
    return err != CL_SUCCESS;
}
