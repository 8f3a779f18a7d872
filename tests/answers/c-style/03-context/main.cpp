// Lab 03 as a C programmer writes it: it tests the handle where others test the code.
#include "../given.hpp"

#include <cstring>

#define DIE_IF(err)                                                                                          \
    do {                                                                                                     \
        if ((err) < 0) {                                                                                     \
            printf("Error %d in %s, giving up\n", (err), __func__);                                          \
            exit(2);                                                                                         \
        }                                                                                                    \
    } while (0)

// A context's callback. The driver may call it at any time, on any thread, to explain an error.
void CL_CALLBACK report_error(const char* message, const void* /*private_info*/, size_t /*size*/,
                              void* /*user_data*/) {
    std::fprintf(stderr, "the driver says: %s\n", message);
}

cl_context create_for_device(cl_platform_id platform, cl_device_id device) {
    cl_context_properties list[3] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform};
    cl_int err;
    cl_context context = clCreateContext(list, 1, &device, report_error, stderr, &err);
    if (context == nullptr) {
        fprintf(stderr, "no context: %d\n", err);
        exit(1);
    }
    return context;
}

cl_context create_for_platform(cl_platform_id platform) {
    cl_context_properties list[8];
    memset(list, 0, sizeof list);
    list[0] = CL_CONTEXT_PLATFORM;
    list[1] = (cl_context_properties)platform;
    cl_int err;
    cl_context context = clCreateContextFromType(list, CL_DEVICE_TYPE_ALL, report_error, nullptr, &err);
    DIE_IF(err);
    return context;
}

void describe(cl_context context) {
    cl_device_id* devices = nullptr;
    char* name = nullptr;
    cl_uint n;
    size_t size;
    cl_int err = clGetContextInfo(context, CL_CONTEXT_NUM_DEVICES, sizeof n, &n, nullptr);
    if (err) {
        goto done;
    }
    devices = (cl_device_id*)malloc(n * sizeof *devices);
    err = clGetContextInfo(context, CL_CONTEXT_DEVICES, n * sizeof *devices, devices, nullptr);
    if (err) {
        goto done;
    }
    printf("devices: %u\n", n);
    for (cl_uint i = 0; i < n; i++) {
        err = clGetDeviceInfo(devices[i], CL_DEVICE_NAME, 0, nullptr, &size);
        if (err) {
            goto done;
        }
        free(name);
        name = (char*)malloc(size);
        err = clGetDeviceInfo(devices[i], CL_DEVICE_NAME, size, name, nullptr);
        if (err) {
            goto done;
        }
        printf("  %u) %s\n", i, name);
    }
done:
    free(name);
    free(devices);
    DIE_IF(err);
}

void share(cl_context context, int owners) {
    cl_uint count;
    cl_int err = CL_SUCCESS;
    for (int i = 0; i < owners; i++) {
        err |= clRetainContext(context);
    }
    err |= clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    DIE_IF(err);
    printf("retained: %u\n", count);
    while (owners-- > 0) {
        clReleaseContext(context);
    }
    err = clGetContextInfo(context, CL_CONTEXT_REFERENCE_COUNT, sizeof count, &count, nullptr);
    DIE_IF(err);
    printf("released: %u\n", count);
}

cl_context create_with_user_data(cl_device_id device, void* user_data) {
    cl_int err;
    cl_context context = clCreateContext(nullptr, 1, &device, nullptr, user_data, &err);
    if (context == nullptr) {
        fprintf(stderr, "warning: %s\n", lab::error_name(err));
        context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &err);
    }
    DIE_IF(err);
    return context;
}

cl_context create_with_wishes(cl_device_id device, const cl_context_properties* wished) {
    for (;;) {
        cl_int err;
        cl_context context = clCreateContext(wished, 1, &device, nullptr, nullptr, &err);
        if (err == CL_SUCCESS) {
            return context;
        }
        printf("clCreateContext: %s\n", lab::error_name(err));
        if (wished == nullptr) {
            exit(1);
        }
        wished = nullptr;
    }
}

// Describes each context that you return, and releases it for you.
int main() {
    given::Steps steps;
    cl_platform_id platform = steps.platform();
    cl_device_id device = steps.device();
    const auto show = [](const char* title, cl_context context) {
        if (context != nullptr) {
            std::printf("the context %s\n", title);
            describe(context);
            clReleaseContext(context);
        }
    };

    std::puts("the given context");
    describe(steps.context());
    share(steps.context(), lab::input<cl_int>("owners")[0]);

    show("for one device", create_for_device(platform, device));
    show("for the whole platform", create_for_platform(platform));

    char label[] = "lab 03";
    show("that was given user data", create_with_user_data(device, label));

    const cl_context_properties unknown_property = 0x7FFF;
    const cl_context_properties wished[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), unknown_property, 1, 0};
    show("that was given an unknown property", create_with_wishes(device, wished));
    return 0;
}
