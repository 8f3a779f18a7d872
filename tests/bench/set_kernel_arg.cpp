// Prints what one clSetKernelArg costs, in nanoseconds: the best of several rounds.
#include "../../labs/given.hpp"

#include <chrono>

int main(int /*argc*/, char** argv) {
    constexpr int calls = 200000;
    given::Steps steps;
    cl_kernel kernel = steps.kernel(steps.build(steps.program(argv[1])), "add_constant");
    double best = 1e9;
    for (int round = 0; round < 10; ++round) {
        const auto start = std::chrono::steady_clock::now();
        for (cl_int amount = 0; amount < calls; ++amount) {
            clSetKernelArg(kernel, 2, sizeof amount, &amount);
        }
        const std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
        best = std::min(best, taken.count() / calls);
    }
    std::printf("%.1f\n", best);
    return 0;
}
