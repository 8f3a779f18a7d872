// An OpenCL driver with one platform and no device. FAKE_DRIVER makes it crash, hang or exit instead.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_told_to(const char* behaviour) {
    const char* told = getenv("FAKE_DRIVER");
    return told != NULL && strcmp(told, behaviour) == 0;
}

__attribute__((constructor)) static void on_load(void) {
    if (is_told_to("exit")) {
        _exit(0);
    }
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void* value, size_t* size) {
    (void)platform;
    const char* text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : name == CL_PLATFORM_VERSION ? "OpenCL 3.0 "
                                                                                                   : "Hollow";
    if (size != NULL) {
        *size = strlen(text) + 1;
    }
    if (value != NULL && room > strlen(text)) {
        memcpy(value, text, strlen(text) + 1);
    }
    return CL_SUCCESS;
}

static cl_int device_ids(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices, cl_uint* count) {
    (void)platform, (void)type, (void)room, (void)devices;
    if (is_told_to("crash")) {
        raise(SIGSEGV);
    }
    while (is_told_to("hang")) {
        pause();
    }
    if (count != NULL) {
        *count = 0;
    }
    return CL_DEVICE_NOT_FOUND;
}

static cl_int platform_ids(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    static cl_icd_dispatch table = {.clGetPlatformInfo = platform_info, .clGetDeviceIDs = device_ids};
    static cl_icd_dispatch* platform = &table;
    if (room > 0 && platforms != NULL) {
        platforms[0] = (cl_platform_id)&platform;
    }
    if (count != NULL) {
        *count = 1;
    }
    return CL_SUCCESS;
}

void* clGetExtensionFunctionAddress(const char* name) {
    if (strcmp(name, "clGetPlatformInfo") == 0) {
        return (void*)platform_info;
    }
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void*)platform_ids : NULL;
}
