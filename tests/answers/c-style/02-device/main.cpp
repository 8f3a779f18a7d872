// Lab 02 as a C programmer writes it: one macro, malloc, and codes joined with |=.
#include "../given.hpp"

#include <cstring>

#define DIE_IF(err)                                                                                          \
    do {                                                                                                     \
        if ((err) < 0) {                                                                                     \
            printf("Error %d in %s, giving up\n", (err), __func__);                                          \
            exit(2);                                                                                         \
        }                                                                                                    \
    } while (0)

std::vector<cl_device_id> list_devices(cl_platform_id platform) {
    cl_uint n;
    cl_int err = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &n);
    if (err == CL_DEVICE_NOT_FOUND) {
        return {};
    }
    DIE_IF(err);
    cl_device_id* ids = (cl_device_id*)calloc(n, sizeof *ids);
    err = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, n, ids, &n);
    DIE_IF(err);
    std::vector<cl_device_id> list(ids, ids + n);
    free(ids);
    return list;
}

cl_uint count_devices(cl_platform_id platform, cl_device_type type) {
    cl_uint n;
    switch (clGetDeviceIDs(platform, type, 0, nullptr, &n)) {
    case CL_SUCCESS:
        return n;
    case CL_DEVICE_NOT_FOUND:
        return 0;
    default:
        puts("cannot count the devices");
        exit(2);
    }
}

cl_device_id choose_device(const std::vector<cl_platform_id>& platforms) {
    cl_device_type type = CL_DEVICE_TYPE_GPU;
    cl_device_id device;
    cl_int err = CL_SUCCESS;
again:
    for (cl_platform_id platform : platforms) {
        err = clGetDeviceIDs(platform, type, 1, &device, nullptr);
        if (err == CL_SUCCESS) {
            return device;
        }
        if (err != CL_DEVICE_NOT_FOUND) {
            DIE_IF(err);
        }
    }
    if (type == CL_DEVICE_TYPE_GPU) {
        fprintf(stderr, "%s: there is no GPU, trying a CPU\n", lab::error_name(err));
        type = CL_DEVICE_TYPE_CPU;
        goto again;
    }
    return nullptr;
}

void print_texts(cl_device_id device) {
    size_t a = 0, b = 0, c = 0;
    cl_int err = clGetDeviceInfo(device, CL_DEVICE_NAME, 0, nullptr, &a);
    err |= clGetDeviceInfo(device, CL_DEVICE_VENDOR, 0, nullptr, &b);
    err |= clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, 0, nullptr, &c);
    DIE_IF(err);
    char* text = (char*)malloc(a + b + c);
    err = clGetDeviceInfo(device, CL_DEVICE_NAME, a, text, nullptr);
    err |= clGetDeviceInfo(device, CL_DEVICE_VENDOR, b, text + a, nullptr);
    err |= clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, c, text + a + b, nullptr);
    DIE_IF(err);
    printf("name: %s\nvendor: %s\nextensions: %s\n", text, text + a, text + a + b);
    free(text);
}

void print_numbers(cl_device_id device) {
    cl_ulong memory;
    cl_uint bits, dimensions;
    cl_bool available, compiler;
    size_t limit;
    cl_int err = CL_SUCCESS;
#define ASK(query, variable)                                                                                 \
    err |= clGetDeviceInfo(device, CL_DEVICE_##query, sizeof(variable), &(variable), nullptr)
    ASK(GLOBAL_MEM_SIZE, memory);
    ASK(ADDRESS_BITS, bits);
    ASK(AVAILABLE, available);
    ASK(COMPILER_AVAILABLE, compiler);
    ASK(MAX_WORK_ITEM_DIMENSIONS, dimensions);
    ASK(MAX_WORK_GROUP_SIZE, limit);
    DIE_IF(err);
    printf("global memory: %llu bytes\naddress bits: %u\navailable: %u\n", (unsigned long long)memory, bits,
           available);
    printf("compiler available: %u\ndimensions: %u\nwork-group limit: %zu\n", compiler, dimensions, limit);
}

void print_version(cl_device_id device) {
    size_t room = 8;
    char* text = (char*)malloc(room);
    cl_int err;
    while ((err = clGetDeviceInfo(device, CL_DEVICE_VERSION, room, text, nullptr)) == CL_INVALID_VALUE) {
        printf("%zu bytes are too few: %s\n", room, lab::error_name(err));
        free(text);
        room *= 4;
        text = (char*)malloc(room);
    }
    if (err != CL_SUCCESS) {
        printf("cannot get the version: %s\n", lab::error_name(err));
        exit(2);
    }
    printf("version: %s\n", text);
    free(text);
}

// Prints what your functions return, and makes a context (lab 03) for the device that you choose.
int main() {
    given::Steps steps;
    const std::vector<cl_platform_id> platforms = steps.platforms();

    size_t total = 0;
    for (size_t i = 0; i < platforms.size(); ++i) {
        const size_t count = list_devices(platforms[i]).size();
        std::printf("devices of platform %zu: %zu\n", i, count);
        total += count;
    }
    std::printf("devices in total: %zu\n", total);

    const std::pair<const char*, cl_device_type> types[] = {{"CPU", CL_DEVICE_TYPE_CPU},
                                                            {"GPU", CL_DEVICE_TYPE_GPU},
                                                            {"ACCELERATOR", CL_DEVICE_TYPE_ACCELERATOR},
                                                            {"CUSTOM", CL_DEVICE_TYPE_CUSTOM},
                                                            {"DEFAULT", CL_DEVICE_TYPE_DEFAULT}};
    for (const auto& [name, type] : types) {
        if (type != CL_DEVICE_TYPE_CUSTOM || steps.knows_custom_devices()) {
            std::printf("of type %s: %u\n", name, count_devices(steps.platform(), type));
        }
    }

    if (cl_device_id chosen = choose_device(platforms)) {
        steps.context(chosen);
        std::puts("made a context for the chosen device");
    }

    print_texts(steps.device());
    print_numbers(steps.device());
    print_version(steps.device());
    return 0;
}
