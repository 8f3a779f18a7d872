// Lab 12 with owners and exceptions: a guard unmaps, and events do the waiting.
#include "../given.hpp"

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

template <auto Release>
struct Releaser {
    template <typename Handle>
    void operator()(Handle handle) const {
        Release(handle);
    }
};
template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;
using Event = Owned<cl_event, clReleaseEvent>;
using Values = std::vector<cl_int>;

// One queue's share of a vector add.
struct Part {
    cl_command_queue queue;
    cl_kernel kernel; // has its arguments already
    cl_mem sums;      // where the kernel puts this part's `count` sums
    size_t first;     // where they belong in the whole result
    size_t count;
};

// A read that is under way. Its destination must outlive it, also when an exception passes.
class Transfer {
public:
    Transfer(cl_command_queue queue, cl_mem buffer, cl_int* destination, size_t count) {
        cl_event event = nullptr;
        must(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, count * sizeof *destination, destination, 0,
                                 nullptr, &event));
        event_.reset(event);
    }
    Transfer(Transfer&&) = default;
    ~Transfer() {
        cl_event event = event_.get();
        if (event != nullptr && std::uncaught_exceptions() > 0) {
            clWaitForEvents(1, &event);
        }
    }
    void wait() const {
        cl_event event = event_.get();
        must(clWaitForEvents(1, &event));
    }

private:
    Event event_;
};

Event launch(cl_command_queue queue, cl_kernel kernel, size_t items) {
    cl_event event = nullptr;
    must(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, &event));
    return Event(event);
}

Values fetch(cl_command_queue queue, cl_mem buffer, size_t count, size_t first = 0, cl_uint waits = 0,
             const cl_event* list = nullptr) {
    Values values(count);
    must(clEnqueueReadBuffer(queue, buffer, CL_TRUE, first * sizeof(cl_int), count * sizeof(cl_int),
                             values.data(), waits, list, nullptr));
    return values;
}

template <typename Attempt, typename Fallback>
Values either(Attempt attempt, Fallback fallback) {
    try {
        return attempt();
    } catch (const Failure& failure) {
        std::cout << "That read failed with " << failure.what() << '\n';
    }
    return fallback();
}

Values scatter_gather(const std::vector<Part>& parts, size_t total) {
    Values sums(total);
    std::vector<Transfer> transfers;
    transfers.reserve(parts.size());
    std::for_each(parts.rbegin(), parts.rend(), [&](const Part& part) {
        launch(part.queue, part.kernel, part.count);
        transfers.emplace_back(part.queue, part.sums, &sums[part.first], part.count);
        must(clFlush(part.queue));
    });
    std::for_each(transfers.begin(), transfers.end(), [](const Transfer& transfer) { transfer.wait(); });
    return sums;
}

Values fetch_negated(cl_command_queue queue, cl_kernel negate, cl_mem buffer, size_t count) {
    const Event launched = launch(queue, negate, count);
    cl_event list[] = {launched.get()};
    return either([&] { return fetch(queue, buffer, count, 0, 0, list); },
                  [&] { return fetch(queue, buffer, count, 0, 1, list); });
}

Values peek(cl_command_queue queue, cl_mem buffer, size_t count) {
    const auto unmap = [&](cl_int* mapped) {
        lab::check(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, nullptr, nullptr), "unmapping");
        lab::check(clFinish(queue), "waiting for the unmap");
    };
    const std::unique_ptr<cl_int, decltype(unmap)> view(
        static_cast<cl_int*>(make(clEnqueueMapBuffer, queue, buffer, CL_TRUE, CL_MAP_READ, 0,
                                  count * sizeof(cl_int), 0, nullptr, nullptr)),
        unmap);
    return {view.get(), view.get() + count};
}

Values fetch_tail(cl_command_queue queue, cl_mem buffer, size_t count, size_t first, size_t wanted) {
    return either([&] { return fetch(queue, buffer, wanted, first); },
                  [&] { return fetch(queue, buffer, count - first, first); });
}

void fetch_both(cl_command_queue queue, cl_mem first, Values& first_values, cl_mem second,
                Values& second_values) {
    Transfer(queue, first, first_values.data(), first_values.size()).wait();
    const Transfer other(queue, second, second_values.data(), second_values.size());
    must(clFinish(queue));
}

// The rest is given: it has the device compute something for each task, and saves what you bring back.

struct Squares {
    cl_mem buffer;
    size_t count;
};

Squares square_on_device(given::Steps& steps, cl_kernel square, const char* input) {
    const Values numbers = lab::input<cl_int>(input);
    cl_mem out = steps.buffer(Values(numbers.size()));
    steps.arguments(square, steps.buffer(numbers), out);
    steps.launch(square, numbers.size());
    return {out, numbers.size()};
}

void try_split() {
    given::Steps steps;
    const std::vector<cl_command_queue> queues = steps.queues();
    cl_program program = steps.build(steps.program("../../kernels/vector_add.cl"));
    const Values a = lab::input<cl_int>("a");
    const Values b = lab::input<cl_int>("b");

    std::vector<Part> parts;
    for (size_t i = 0; i < queues.size(); ++i) {
        const size_t first = a.size() * i / queues.size();
        const size_t end = a.size() * (i + 1) / queues.size();
        cl_kernel kernel = steps.kernel(program, "vector_add");
        cl_mem sums = steps.buffer(Values(end - first));
        steps.arguments(kernel, steps.buffer(Values(a.data() + first, a.data() + end)),
                        steps.buffer(Values(b.data() + first, b.data() + end)), sums);
        parts.push_back({queues[i], kernel, sums, first, end - first});
    }
    lab::save("sums", scatter_gather(parts, a.size()));
}

int run_lab() {
    given::Steps steps;
    cl_command_queue queue = steps.queue();
    cl_program program = steps.build(steps.program("../../kernels/shapes.cl"));
    cl_kernel square = steps.kernel(program, "square");

    const Squares whole = square_on_device(steps, square, "for_blocking");
    lab::save("blocking", fetch(queue, whole.buffer, whole.count));

    const Squares first = square_on_device(steps, square, "for_event");
    const Squares second = square_on_device(steps, square, "for_finish");
    Values first_values(first.count);
    Values second_values(second.count);
    fetch_both(queue, first.buffer, first_values, second.buffer, second_values);
    lab::save("after_event", first_values);
    lab::save("after_finish", second_values);

    const Squares longer = square_on_device(steps, square, "for_offset");
    lab::save("tail", fetch_tail(queue, longer.buffer, longer.count, lab::input<cl_uint>("first")[0],
                                 lab::input<cl_uint>("wanted")[0]));

    const Squares mappable = square_on_device(steps, square, "for_map");
    lab::save("mapped", peek(queue, mappable.buffer, mappable.count));

    const Values numbers = lab::input<cl_int>("for_wait_list");
    cl_kernel negate = steps.kernel(program, "negate");
    cl_mem buffer = steps.buffer(numbers);
    steps.arguments(negate, buffer);
    lab::save("negated", fetch_negated(queue, negate, buffer, numbers.size()));

    try_split();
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
