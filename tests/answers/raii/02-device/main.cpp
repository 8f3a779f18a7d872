// Lab 02 with owners and exceptions: one template asks for everything.
#include "../given.hpp"

#include <iostream>
#include <stdexcept>
#include <type_traits>

struct Failure : std::runtime_error {
    explicit Failure(cl_int error) : std::runtime_error(lab::error_name(error)), code(error) {}
    cl_int code;
};

void must(cl_int code) {
    if (code != CL_SUCCESS) {
        throw Failure(code);
    }
}

template <typename T>
T ask(cl_device_id device, cl_device_info query) {
    T answer{};
    if constexpr (std::is_same_v<T, std::string>) {
        size_t size = 0;
        must(clGetDeviceInfo(device, query, 0, nullptr, &size));
        answer.resize(size);
        must(clGetDeviceInfo(device, query, size, answer.data(), nullptr));
        answer.pop_back();
    } else {
        must(clGetDeviceInfo(device, query, sizeof answer, &answer, nullptr));
    }
    return answer;
}

template <typename T>
void show(const char* label, cl_device_id device, cl_device_info query) {
    std::cout << label << " -> " << ask<T>(device, query) << std::endl;
}

void show_version(cl_device_id device) {
    try {
        char small[8];
        must(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof small, small, nullptr));
    } catch (const Failure& failure) {
        std::cout << "Eight bytes: " << failure.what() << '\n';
    }
    show<std::string>("Version", device, CL_DEVICE_VERSION);
}

void show_limits(cl_device_id device) {
    show<size_t>("Work-group limit", device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    show<cl_uint>("Dimensions", device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS);
    show<cl_bool>("Compiler", device, CL_DEVICE_COMPILER_AVAILABLE);
    show<cl_bool>("Available", device, CL_DEVICE_AVAILABLE);
    show<cl_uint>("Address bits", device, CL_DEVICE_ADDRESS_BITS);
    show<cl_ulong>("Global memory", device, CL_DEVICE_GLOBAL_MEM_SIZE);
}

void show_names(cl_device_id device) {
    show<std::string>("Vendor", device, CL_DEVICE_VENDOR);
    show<std::string>("Name", device, CL_DEVICE_NAME);
    show<std::string>("Extensions", device, CL_DEVICE_EXTENSIONS);
}

cl_uint how_many(cl_platform_id platform, cl_device_type type) {
    cl_uint count = 0;
    const cl_int code = clGetDeviceIDs(platform, type, 0, nullptr, &count);
    if (code == CL_DEVICE_NOT_FOUND) {
        return 0;
    }
    must(code);
    return count;
}

std::vector<cl_device_id> devices_of(cl_platform_id platform, cl_device_type type = CL_DEVICE_TYPE_ALL) {
    std::vector<cl_device_id> devices(how_many(platform, type));
    if (!devices.empty()) {
        must(clGetDeviceIDs(platform, type, devices.size(), devices.data(), nullptr));
    }
    return devices;
}

cl_device_id best_device(const std::vector<cl_platform_id>& platforms) {
    const auto all = [&](cl_device_type type) {
        std::vector<cl_device_id> found;
        for (cl_platform_id platform : platforms) {
            const std::vector<cl_device_id> more = devices_of(platform, type);
            found.insert(found.end(), more.begin(), more.end());
        }
        return found;
    };
    std::vector<cl_device_id> candidates = all(CL_DEVICE_TYPE_GPU);
    if (candidates.empty()) {
        // how_many lets no other code through.
        std::cout << "No GPU here (" << lab::error_name(CL_DEVICE_NOT_FOUND) << ")\n";
        candidates = all(CL_DEVICE_TYPE_CPU);
    }
    return candidates.empty() ? nullptr : candidates.front();
}

// Prints what your functions return, and makes a context (lab 03) for the device that you choose.
int run_lab() {
    given::Steps steps;
    const std::vector<cl_platform_id> platforms = steps.platforms();

    size_t total = 0;
    for (size_t i = 0; i < platforms.size(); ++i) {
        const size_t count = devices_of(platforms[i]).size();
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
            std::printf("of type %s: %u\n", name, how_many(steps.platform(), type));
        }
    }

    if (cl_device_id chosen = best_device(platforms)) {
        steps.context(chosen);
        std::puts("made a context for the chosen device");
    }

    show_names(steps.device());
    show_limits(steps.device());
    show_version(steps.device());
    return 0;
}

int main() {
    try {
        return run_lab();
    } catch (const std::exception& failure) {
        std::cerr << failure.what() << '\n';
        return EXIT_FAILURE;
    }
}
