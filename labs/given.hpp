// What every lab is given. lab:: has nothing to do with OpenCL objects: error names, inputs, results.
// given::Steps does the steps that come before the one you are learning, as briefly as it can.
#ifndef LAB_GIVEN_HPP
#define LAB_GIVEN_HPP

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS // clCreateCommandQueue and clEnqueueTask
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace lab {

// "CL_INVALID_VALUE" for -30, and so on.
inline const char* error_name(cl_int code) {
    // clang-format off
#define NAME(error) case error: return #error;
    switch (code) {
        NAME(CL_SUCCESS) NAME(CL_DEVICE_NOT_FOUND) NAME(CL_DEVICE_NOT_AVAILABLE) NAME(CL_COMPILER_NOT_AVAILABLE)
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE) NAME(CL_OUT_OF_RESOURCES) NAME(CL_OUT_OF_HOST_MEMORY)
        NAME(CL_PROFILING_INFO_NOT_AVAILABLE) NAME(CL_MEM_COPY_OVERLAP) NAME(CL_BUILD_PROGRAM_FAILURE)
        NAME(CL_MAP_FAILURE) NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET) NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
        NAME(CL_INVALID_VALUE) NAME(CL_INVALID_DEVICE_TYPE) NAME(CL_INVALID_PLATFORM) NAME(CL_INVALID_DEVICE)
        NAME(CL_INVALID_CONTEXT) NAME(CL_INVALID_QUEUE_PROPERTIES) NAME(CL_INVALID_COMMAND_QUEUE)
        NAME(CL_INVALID_HOST_PTR) NAME(CL_INVALID_MEM_OBJECT) NAME(CL_INVALID_BINARY) NAME(CL_INVALID_BUILD_OPTIONS)
        NAME(CL_INVALID_PROGRAM) NAME(CL_INVALID_PROGRAM_EXECUTABLE) NAME(CL_INVALID_KERNEL_NAME)
        NAME(CL_INVALID_KERNEL_DEFINITION) NAME(CL_INVALID_KERNEL) NAME(CL_INVALID_ARG_INDEX)
        NAME(CL_INVALID_ARG_VALUE) NAME(CL_INVALID_ARG_SIZE) NAME(CL_INVALID_KERNEL_ARGS)
        NAME(CL_INVALID_WORK_DIMENSION) NAME(CL_INVALID_WORK_GROUP_SIZE) NAME(CL_INVALID_WORK_ITEM_SIZE)
        NAME(CL_INVALID_GLOBAL_OFFSET) NAME(CL_INVALID_EVENT_WAIT_LIST) NAME(CL_INVALID_EVENT)
        NAME(CL_INVALID_OPERATION) NAME(CL_INVALID_BUFFER_SIZE) NAME(CL_INVALID_GLOBAL_WORK_SIZE)
        NAME(CL_INVALID_PROPERTY) NAME(CL_PLATFORM_NOT_FOUND_KHR)
        default: return "another error";
    }
#undef NAME
    // clang-format on
}

[[noreturn]] inline void stop(const std::string& why) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s\n", why.c_str());
    std::exit(1);
}

// Reports an error and ends the program. `call` says what was being tried.
inline void check(cl_int code, const char* call) {
    if (code != CL_SUCCESS) {
        stop(std::string(call) + " failed: " + error_name(code) + " (" + std::to_string(code) + ")");
    }
}

// An array from input.txt. A single number is an array of one: lab::input<float>("a")[0].
template <typename T>
std::vector<T> input(const std::string& name) {
    std::ifstream file("input.txt");
    for (std::string word; file >> word;) {
        size_t count = 0;
        size_t period = 0;
        if (word[0] == '#') {
            std::getline(file, word);
        } else if (word == name && file >> word >> count >> period && period > 0 && period <= count) {
            std::vector<T> values(count);
            double value = 0;
            for (size_t i = 0; i < period && file >> value; ++i) {
                values[i] = static_cast<T>(value);
            }
            for (size_t done = period; done < count; done *= 2) {
                std::copy_n(values.data(), std::min(done, count - done), values.data() + done);
            }
            if (file) {
                return values;
            }
        }
    }
    stop("cannot read '" + name + "' from input.txt; run the program in its lab's folder");
}

// Shows the start of a result, and writes all of it to NAME.out.
template <typename T>
void save(const std::string& name, const std::vector<T>& values) {
    std::printf("%s:", name.c_str());
    for (size_t i = 0; i < values.size() && i < 8; ++i) {
        std::printf(" %g", static_cast<double>(values[i]));
    }
    std::printf("%s (%zu values)\n", values.size() > 8 ? " ..." : "", values.size());
    std::ofstream file(name + ".out", std::ios::binary);
    file.write(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

} // namespace lab

namespace given {

// Whatever a Steps makes, it also releases. What you make is yours to release.
class Steps {
public:
    Steps() = default;
    Steps(const Steps&) = delete;
    Steps& operator=(const Steps&) = delete;
    ~Steps() {
        std::for_each(kernels_.begin(), kernels_.end(), [](cl_kernel k) { clReleaseKernel(k); });
        std::for_each(programs_.begin(), programs_.end(), [](cl_program p) { clReleaseProgram(p); });
        std::for_each(buffers_.begin(), buffers_.end(), [](cl_mem b) { clReleaseMemObject(b); });
        std::for_each(queues_.begin(), queues_.end(), [](cl_command_queue q) { clReleaseCommandQueue(q); });
        if (context_ != nullptr) {
            clReleaseContext(context_);
        }
    }

    // Up to 16 platforms.
    std::vector<cl_platform_id> platforms() {
        cl_platform_id all[16] = {};
        lab::check(clGetPlatformIDs(16, all, nullptr), "clGetPlatformIDs");
        return {all, std::find(all, all + 16, nullptr)};
    }

    // The first platform that has a device, and its first device.
    cl_platform_id platform() {
        device();
        return platform_;
    }
    cl_device_id device() {
        if (device_ == nullptr) {
            const std::vector<cl_platform_id> all = platforms();
            for (size_t i = 0; i < all.size() && device_ == nullptr; ++i) {
                platform_ = all[i];
                clGetDeviceIDs(platform_, CL_DEVICE_TYPE_ALL, 1, &device_, nullptr);
            }
            lab::check(device_ != nullptr ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "clGetDeviceIDs");
        }
        return device_;
    }

    // One context for one device. The first call decides which.
    cl_context context(cl_device_id chosen = nullptr) {
        if (context_ == nullptr) {
            cl_device_id only = chosen != nullptr ? chosen : device();
            context_ = clCreateContext(nullptr, 1, &only, nullptr, nullptr, &error_);
            lab::check(error_, "clCreateContext");
        }
        return context_;
    }

    // One in-order queue. The first call decides its properties.
    cl_command_queue queue(cl_command_queue_properties properties = 0) {
        if (queues_.empty()) {
            queues_.push_back(clCreateCommandQueue(context(), device(), properties, &error_));
            lab::check(error_, "clCreateCommandQueue");
        }
        return queues_[0];
    }

    // A queue for each device of the platform, or two for its only device. Call this before anything
    // else, so that the context can span them all.
    std::vector<cl_command_queue> queues() {
        cl_device_id devices[16] = {};
        cl_uint count = 0;
        lab::check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 16, devices, &count), "clGetDeviceIDs");
        count = std::min(count, 16U);
        context_ = clCreateContext(nullptr, count, devices, nullptr, nullptr, &error_);
        lab::check(error_, "clCreateContext");
        for (cl_uint i = 0; i < std::max(count, 2U); ++i) {
            queues_.push_back(clCreateCommandQueue(context_, devices[i % count], 0, &error_));
            lab::check(error_, "clCreateCommandQueue");
        }
        return queues_;
    }

    // A buffer that starts as a copy of `values`.
    template <typename T>
    cl_mem buffer(const std::vector<T>& values) {
        void* data = const_cast<T*>(values.data());
        buffers_.push_back(
            clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, values.size() * sizeof(T), data, &error_));
        lab::check(error_, "clCreateBuffer");
        return buffers_.back();
    }

    // Whether a kernel can touch this many bytes of a buffer without running off its end.
    bool holds(cl_mem buffer, size_t bytes) {
        size_t size = 0;
        clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
        return size >= bytes;
    }

    // A program from a file of up to 16 KiB, not built yet.
    cl_program program(const std::string& path) {
        char text[16384] = {};
        if (std::ifstream(path).read(text, sizeof text - 1).gcount() == 0) {
            lab::stop("cannot read " + path + "; run the program in its lab's folder");
        }
        return program_of(text);
    }
    cl_program program_of(const char* text) {
        programs_.push_back(clCreateProgramWithSource(context(), 1, &text, nullptr, &error_));
        lab::check(error_, "clCreateProgramWithSource");
        return programs_.back();
    }

    cl_program build(cl_program program) {
        lab::check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr),
                   "clBuildProgram ('cllab check' shows its log)");
        return program;
    }

    // For a kernel of your own: if it does not compile, this says so, returns null and goes on.
    cl_program try_build(cl_program program) {
        if (clBuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS) {
            std::printf("a kernel file does not build ('cllab check' shows its log)\n");
            return nullptr;
        }
        return program;
    }

    cl_kernel kernel(cl_program program, const char* name) {
        kernels_.push_back(clCreateKernel(program, name, &error_));
        lab::check(error_, name);
        return kernels_.back();
    }

    // Builds a program that you are still writing. Null if that fails, or if it has no such kernel.
    cl_kernel kernel_if_any(cl_program program, const char* name) {
        if (try_build(program) == nullptr) {
            return nullptr;
        }
        cl_kernel made = clCreateKernel(program, name, &error_);
        if (error_ != CL_SUCCESS) {
            std::printf("no kernel '%s' yet: %s\n", name, lab::error_name(error_));
            return nullptr;
        }
        return kernels_.emplace_back(made);
    }

    // Sets a kernel's arguments, in order from 0.
    template <typename... Values>
    void arguments(cl_kernel kernel, const Values&... values) {
        cl_uint index = 0;
        (lab::check(clSetKernelArg(kernel, index++, sizeof values, &values), "clSetKernelArg"), ...);
    }

    // Launches `items` work-items; with `group` 0 the driver chooses the work-group size.
    void launch(cl_kernel kernel, size_t items, size_t group = 0) {
        const size_t* local = group == 0 ? nullptr : &group;
        lab::check(clEnqueueNDRangeKernel(queue(), kernel, 1, nullptr, &items, local, 0, nullptr, nullptr),
                   "clEnqueueNDRangeKernel");
    }

    // The same on a queue of yours, and waits for the end.
    void launch_on(cl_command_queue yours, cl_kernel kernel, size_t items) {
        lab::check(clEnqueueNDRangeKernel(yours, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr),
                   "clEnqueueNDRangeKernel");
        lab::check(clFinish(yours), "clFinish");
    }

    template <typename T>
    std::vector<T> read(cl_mem buffer, size_t count) {
        std::vector<T> values(count);
        lab::check(clEnqueueReadBuffer(queue(), buffer, CL_TRUE, 0, count * sizeof(T), values.data(), 0,
                                       nullptr, nullptr),
                   "clEnqueueReadBuffer");
        return values;
    }

private:
    cl_int error_ = CL_SUCCESS;
    cl_platform_id platform_ = nullptr;
    cl_device_id device_ = nullptr;
    cl_context context_ = nullptr;
    std::vector<cl_command_queue> queues_;
    std::vector<cl_mem> buffers_;
    std::vector<cl_program> programs_;
    std::vector<cl_kernel> kernels_;
};

} // namespace given

#endif
