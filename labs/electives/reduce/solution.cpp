// Reduce: local memory and barriers. README.md has the lesson. Your tasks are all in reduce.solution.cl.
#include "../electives.hpp"

#include <vector>

given::Local one_int_each(size_t group) {
    return {group * sizeof(cl_int)};
}

void reverse_groups(given::Steps& steps, cl_program program, size_t group) {
    const std::vector<cl_int> cards = lab::input<cl_int>("cards");
    cl_kernel kernel = steps.kernel(program, "reverse_groups");
    cl_mem values = steps.buffer(cards);
    given::set_arguments(kernel, values, one_int_each(group));
    given::timed_launch(steps, kernel, {cards.size()}, {group});
    lab::save("reversed", steps.read<cl_int>(values, cards.size()));
}

// One work-item for each value, and one result for each work-group.
std::vector<cl_int> reduce_groups(given::Steps& steps, cl_program program, const char* name,
                                  const std::vector<cl_int>& values, size_t group) {
    const size_t groups = (values.size() + group - 1) / group;
    cl_kernel kernel = steps.kernel(program, name);
    cl_mem out = steps.buffer(std::vector<cl_int>(groups));
    given::set_arguments(kernel, steps.buffer(values), out, one_int_each(group), cl_int(values.size()));
    const double seconds = given::timed_launch(steps, kernel, {values.size()}, {group});
    given::show_speed(name, seconds, values.size() * sizeof(cl_int));
    return steps.read<cl_int>(out, groups);
}

// Two launches, however many values there are.
std::vector<cl_int> total(given::Steps& steps, cl_program program, const std::vector<cl_int>& values,
                          size_t groups, size_t group) {
    cl_kernel kernel = steps.kernel(program, "partial_sums");
    cl_mem sums = steps.buffer(std::vector<cl_int>(groups));
    cl_mem sum = steps.buffer(std::vector<cl_int>(1));
    given::set_arguments(kernel, steps.buffer(values), sums, one_int_each(group), cl_int(values.size()));
    double seconds = given::timed_launch(steps, kernel, {groups * group}, {group});
    given::set_arguments(kernel, sums, sum, one_int_each(group), cl_int(groups));
    seconds += given::timed_launch(steps, kernel, {group}, {group});
    given::show_speed("partial_sums", seconds, values.size() * sizeof(cl_int));
    return steps.read<cl_int>(sum, 1);
}

int main(int argc, char** argv) {
    const cl_int scale = given::scale(argc, argv, 1000);
    const std::vector<cl_int> values = given::repeated(lab::input<cl_int>("values"), scale);
    const std::vector<cl_int> depths = given::repeated(lab::input<cl_int>("depths"), scale);
    const size_t group = lab::input<cl_uint>("group")[0];
    const size_t odd_group = lab::input<cl_uint>("odd_group")[0];

    given::Steps steps;
    if (cl_program program = steps.try_build(steps.program("reduce.solution.cl"))) {
        reverse_groups(steps, program, group);
        lab::save("sums", reduce_groups(steps, program, "group_sums", values, group));
        lab::save("maxima", reduce_groups(steps, program, "group_maxima", depths, odd_group));
        lab::save("total", total(steps, program, values, 3 * size_t(scale), group));
    }
    return 0;
}
