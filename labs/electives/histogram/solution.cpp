// Histogram: atomic functions. README.md has the lesson. Your tasks are all in histogram.solution.cl.
#include "../electives.hpp"

#include <algorithm>
#include <vector>

const size_t group = 64;

void count_and_select(given::Steps& steps, cl_program program) {
    const std::vector<cl_int> scores = lab::input<cl_int>("scores");
    const cl_int count = cl_int(scores.size());
    const cl_int threshold = lab::input<cl_int>("threshold")[0];
    cl_mem in = steps.buffer(scores);

    cl_kernel count_high = steps.kernel(program, "count_high");
    cl_mem counted = steps.buffer(std::vector<cl_int>(1));
    given::set_arguments(count_high, in, counted, count, threshold);
    given::timed_launch(steps, count_high, {scores.size()}, {group});
    lab::save("high", steps.read<cl_int>(counted, 1));

    cl_kernel select_high = steps.kernel(program, "select_high");
    cl_mem found = steps.buffer(std::vector<cl_int>(1));
    cl_mem out = steps.buffer(std::vector<cl_int>(count));
    given::set_arguments(select_high, in, found, out, count, threshold);
    given::timed_launch(steps, select_high, {scores.size()}, {group});
    std::vector<cl_int> chosen = steps.read<cl_int>(out, count);
    chosen.resize(std::clamp(steps.read<cl_int>(found, 1)[0], 0, count));
    // Their order differs from run to run.
    std::sort(chosen.begin(), chosen.end());
    lab::save("chosen", chosen);
}

void make_histograms(given::Steps& steps, cl_program program, cl_int scale) {
    const std::vector<cl_int> values = given::repeated(lab::input<cl_int>("values"), scale);
    const cl_int bin_count = lab::input<cl_int>("bin_count")[0];
    const size_t groups = lab::input<size_t>("groups")[0] * scale;
    cl_mem in = steps.buffer(values);
    const auto histogram = [&](const char* name, size_t items, auto... more_arguments) {
        cl_kernel kernel = steps.kernel(program, name);
        cl_mem bins = steps.buffer(std::vector<cl_int>(bin_count));
        given::set_arguments(kernel, in, bins, cl_int(values.size()), bin_count, more_arguments...);
        const double seconds = given::timed_launch(steps, kernel, {items}, {group});
        given::show_speed(name, seconds, values.size() * sizeof(cl_int));
        return steps.read<cl_int>(bins, bin_count);
    };
    lab::save("bins", histogram("histogram_global", values.size()));
    lab::save("merged",
              histogram("histogram_local", groups * group, given::Local{bin_count * sizeof(cl_int)}));
}

int main(int argc, char** argv) {
    const cl_int scale = given::scale(argc, argv, 1000);
    given::Steps steps;
    if (cl_program program = steps.try_build(steps.program("histogram.solution.cl"))) {
        count_and_select(steps, program);
        make_histograms(steps, program, scale);
    }
    return 0;
}
