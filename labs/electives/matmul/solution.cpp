// Matrix multiply: tiles in local memory. README.md has the lesson. Your tasks are all in matmul.solution.cl.
#include "../electives.hpp"

#include <vector>

// The same as TILE in the kernels.
const size_t tile = 8;

int main(int argc, char** argv) {
    const cl_int scale = given::scale(argc, argv, 100);
    const cl_int m = lab::input<cl_int>("m")[0] * scale;
    const cl_int n = lab::input<cl_int>("n")[0] * scale;
    const cl_int k = lab::input<cl_int>("k")[0] * scale;
    const std::vector<float> a = given::repeated(lab::input<float>("a"), scale * scale);
    const std::vector<float> b = given::repeated(lab::input<float>("b"), scale * scale);

    given::Steps steps;
    cl_program program = steps.try_build(steps.program("matmul.solution.cl"));
    if (program == nullptr) {
        return 0;
    }
    cl_mem a_buffer = steps.buffer(a);
    cl_mem b_buffer = steps.buffer(b);
    const auto multiply = [&](const char* name) {
        const std::vector<float> zeros(m * n);
        cl_kernel kernel = steps.kernel(program, name);
        cl_mem c = steps.buffer(zeros);
        given::set_arguments(kernel, a_buffer, b_buffer, c, m, n, k);
        const double seconds = given::timed_launch(steps, kernel, {size_t(n), size_t(m)}, {tile, tile});
        given::show_speed(name, seconds, (a.size() + b.size() + zeros.size()) * sizeof(float));
        return steps.read<float>(c, zeros.size());
    };
    lab::save("naive", multiply("multiply_naive"));

    cl_kernel transpose = steps.kernel(program, "transpose");
    cl_mem transposed = steps.buffer(std::vector<float>(b.size()));
    given::set_arguments(transpose, b_buffer, transposed, k, n);
    const double seconds = given::timed_launch(steps, transpose, {size_t(n), size_t(k)}, {tile, tile});
    given::show_speed("transpose", seconds, 2 * b.size() * sizeof(float));
    lab::save("transposed", steps.read<float>(transposed, b.size()));

    lab::save("tiled", multiply("multiply_tiled"));
    return 0;
}
