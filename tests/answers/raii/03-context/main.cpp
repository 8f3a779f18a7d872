// Lab 03 with owners and exceptions: one template makes every context, and each sharer is an object.
#include "../given.hpp"

#include <array>
#include <iostream>
#include <memory>
#include <stdexcept>

struct Failure : std::runtime_error {
    explicit Failure(cl_int error) : std::runtime_error(lab::error_name(error)), code(error) {}
    cl_int code;
};

void must(cl_int code) {
    if (code != CL_SUCCESS) {
        throw Failure(code);
    }
}

// Calls a function that makes an object and stores its code through its last argument.
template <typename Create, typename... Arguments>
auto make(Create create, Arguments... arguments) {
    cl_int code = CL_SUCCESS;
    auto made = create(arguments..., &code);
    if (code != CL_SUCCESS) {
        throw Failure(code);
    }
    return made;
}

// A context's callback. The driver may call it at any time, on any thread, to explain an error.
void CL_CALLBACK report_error(const char* message, const void* /*private_info*/, size_t /*size*/,
                              void* /*user_data*/) {
    std::fprintf(stderr, "the driver says: %s\n", message);
}

template <typename T, typename Query, typename Object>
std::vector<T> ask(Query query, Object object, cl_uint what) {
    size_t bytes = 0;
    must(query(object, what, 0, nullptr, &bytes));
    std::vector<T> answer(bytes / sizeof(T));
    must(query(object, what, bytes, answer.data(), nullptr));
    return answer;
}

template <typename Attempt, typename Fallback>
cl_context either(cl_int expected, Attempt attempt, Fallback fallback) {
    try {
        return attempt();
    } catch (const Failure& failure) {
        if (failure.code != expected) {
            throw;
        }
        std::cout << "As expected: " << failure.what() << '\n';
    }
    return fallback();
}

cl_context despite_wishes(cl_device_id device, const cl_context_properties* wished) {
    const auto with = [&](const cl_context_properties* list) {
        return make(clCreateContext, list, 1, &device, report_error, nullptr);
    };
    return either(
        CL_INVALID_PROPERTY, [&] { return with(wished); }, [&] { return with(nullptr); });
}

cl_context with_label(cl_device_id device, void* label) {
    return either(
        CL_INVALID_VALUE, [&] { return make(clCreateContext, nullptr, 1, &device, nullptr, label); },
        [&] { return make(clCreateContext, nullptr, 1, &device, report_error, label); });
}

void lend(cl_context context, int owners) {
    const auto count = [&] {
        return ask<cl_uint>(clGetContextInfo, context, CL_CONTEXT_REFERENCE_COUNT).at(0);
    };
    {
        std::vector<std::shared_ptr<_cl_context>> sharers;
        while (static_cast<int>(sharers.size()) < owners) {
            must(clRetainContext(context));
            sharers.emplace_back(context, clReleaseContext);
        }
        std::cout << "Retained: " << count() << '\n';
    }
    std::cout << "Released: " << count() << '\n';
}

void list_members(cl_context context) {
    const auto devices = ask<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES);
    std::cout << "Devices: " << devices.size() << '\n';
    for (cl_device_id device : devices) {
        std::cout << '"' << ask<char>(clGetDeviceInfo, device, CL_DEVICE_NAME).data() << "\"\n";
    }
}

std::array<cl_context_properties, 3> naming(cl_platform_id platform) {
    return {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
}

cl_context for_all(cl_platform_id platform) {
    return make(clCreateContextFromType, naming(platform).data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr);
}

cl_context for_one(cl_platform_id platform, cl_device_id device) {
    return make(clCreateContext, naming(platform).data(), 1, &device, report_error, nullptr);
}

// Describes each context that you return, and releases it for you.
int run_lab() {
    given::Steps steps;
    cl_platform_id platform = steps.platform();
    cl_device_id device = steps.device();
    const auto show = [](const char* title, cl_context context) {
        if (context != nullptr) {
            std::printf("the context %s\n", title);
            list_members(context);
            clReleaseContext(context);
        }
    };

    std::puts("the given context");
    list_members(steps.context());
    lend(steps.context(), lab::input<cl_int>("owners")[0]);

    show("for one device", for_one(platform, device));
    show("for the whole platform", for_all(platform));

    char label[] = "lab 03";
    show("that was given user data", with_label(device, label));

    const cl_context_properties unknown_property = 0x7FFF;
    const cl_context_properties wished[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), unknown_property, 1, 0};
    show("that was given an unknown property", despite_wishes(device, wished));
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
