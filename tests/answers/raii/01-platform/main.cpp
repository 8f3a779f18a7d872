// Lab 01 with owners and exceptions: the C++ bindings make every call.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include "../given.hpp"

#include <CL/opencl.hpp>
#include <iostream>

bool understands(cl_platform_id id, cl_platform_info query) {
    try {
        std::string answer;
        cl::Platform(id).getInfo(query, &answer);
        return true;
    } catch (const cl::Error& error) {
        if (error.err() != CL_INVALID_VALUE) {
            throw;
        }
        std::cout << "Refused with " << lab::error_name(error.err()) << ".\n";
        return false;
    }
}

cl_platform_id named(const std::vector<cl_platform_id>& ids, const std::string& word) {
    const auto found = std::find_if(ids.begin(), ids.end(), [&](cl_platform_id id) {
        return cl::Platform(id).getInfo<CL_PLATFORM_NAME>().find(word) != std::string::npos;
    });
    return found == ids.end() ? nullptr : *found;
}

void introduce(cl_platform_id id) {
    const cl::Platform platform(id);
    std::cout << "Extensions: " << platform.getInfo<CL_PLATFORM_EXTENSIONS>() << '\n'
              << "Profile: " << platform.getInfo<CL_PLATFORM_PROFILE>() << '\n'
              << "Version: " << platform.getInfo<CL_PLATFORM_VERSION>() << '\n'
              << "Vendor: " << platform.getInfo<CL_PLATFORM_VENDOR>() << '\n'
              << "Name: " << platform.getInfo<CL_PLATFORM_NAME>() << '\n';
}

std::vector<cl::Platform> installed() {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    return platforms;
}

bool any_installed() {
    try {
        return !installed().empty();
    } catch (const cl::Error& error) {
        if (error.err() != CL_PLATFORM_NOT_FOUND_KHR) {
            throw;
        }
        std::cout << lab::error_name(error.err()) << '\n';
        return false;
    }
}

// Prints what your functions return. It has a list of platforms of its own, so each task works alone.
int run_lab() {
    if (!any_installed()) {
        std::puts("Install an OpenCL driver, such as PoCL, and run this again.");
        return 0;
    }
    std::printf("platforms listed: %zu\n", installed().size());

    given::Steps steps;
    const std::vector<cl_platform_id> platforms = steps.platforms();
    for (size_t i = 0; i < platforms.size(); ++i) {
        std::printf("platform %zu\n", i);
        introduce(platforms[i]);
    }

    for (const char* word : {"NVIDIA", "AMD", "Intel", "Computing", "Spare", "Platform"}) {
        const auto found = std::find(platforms.begin(), platforms.end(), named(platforms, word));
        if (found != platforms.end()) {
            std::printf("search for %s: position %td\n", word, found - platforms.begin());
        } else {
            std::printf("search for %s: none\n", word);
        }
    }

    // The second query is meant for a device. It compiles all the same, since both are plain numbers.
    cl_platform_id platform = steps.platform();
    std::printf("CL_PLATFORM_ICD_SUFFIX_KHR: %s\n",
                understands(platform, CL_PLATFORM_ICD_SUFFIX_KHR) ? "answered" : "refused");
    std::printf("CL_DEVICE_NAME: %s\n", understands(platform, CL_DEVICE_NAME) ? "answered" : "refused");
    return 0;
}

int main() {
    try {
        return run_lab();
    } catch (const cl::Error& failure) {
        std::cerr << failure.what() << ": " << lab::error_name(failure.err()) << '\n';
        return EXIT_FAILURE;
    }
}
