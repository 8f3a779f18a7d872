// The golden files of labs 08 to 13 came from a device. Here the host works them out again.
#include "golden_lab.hpp"

#include <algorithm>

namespace cllab::course {
namespace {

double squared(double value) {
    return value * value;
}

class GoldenLate : public testing::TestWithParam<std::uint64_t> {};

TEST_P(GoldenLate, Build) {
    GoldenLab lab("08-build", GetParam());
    lab.expect_each("amplified", "numbers", [&](double n) { return n * lab.at("factor"); });
    lab.expect_each("from_binary", "numbers", std::negate{});
    lab.expect_each("negated", "numbers", std::negate{});
    lab.expect_each("capped", "numbers", [&](double n) { return std::min(n, lab.at("limit")); });
}

TEST_P(GoldenLate, Kernel) {
    GoldenLab lab("09-kernel", GetParam());
    lab.expect_each("squares", "numbers", squared);
    lab.expect_each("negated", "numbers", std::negate{});
    lab.expect_each("raised", "numbers", [&](double n) { return n + lab.at("amount"); });
}

TEST_P(GoldenLate, Arguments) {
    GoldenLab lab("10-args", GetParam());
    lab.expect_saxpy();
    lab.expect("sums", lab.number("groups"), [&](std::size_t group) {
        double sum = 0;
        for (std::size_t i = 0; i < lab.number("group_size"); ++i) {
            sum += lab.at("numbers", group * lab.number("group_size") + i);
        }
        return sum;
    });
    lab.expect_each("polynomial", "numbers", [&](double x) {
        const std::size_t terms = lab.count("coefficients");
        double sum = 0;
        for (std::size_t i = 0; i < terms; ++i) {
            sum += lab.at("coefficients", i) * std::pow(x, static_cast<double>(terms - 1 - i));
        }
        return sum;
    });
    lab.expect_each("doubled", "numbers", [](double n) { return 2 * n; });
    lab.expect_each("scaled", "x", [&](double x) { return x * lab.at("factor"); });
    lab.expect_each("shifted", "numbers", [&](double n) { return n + lab.at("amount"); });
}

TEST_P(GoldenLate, Execute) {
    GoldenLab lab("11-execute", GetParam());
    constexpr char greeting[] = "Hello, World!";
    lab.expect("hello", sizeof greeting, [&](std::size_t i) { return greeting[i]; });

    const auto cell = [&](std::size_t i) {
        const double a = lab.at("left", i);
        const double b = lab.at("right", i);
        const double by_column[] = {a + b, a - b, a * b, a / b};
        return by_column[i % 4];
    };
    constexpr double one_rounding = 1.2e-7;
    lab.expect("by_rows", 16, cell, one_rounding);
    lab.expect("by_columns", 16, cell, one_rounding);

    EXPECT_EQ(lab.count("x"), 1'000'000U);
    lab.expect_saxpy();

    const std::size_t width = lab.number("width");
    const std::size_t items = width * lab.number("height");
    const auto id = [](std::size_t column, std::size_t row) {
        return static_cast<double>(100 * row + column);
    };
    const auto global_id = [&](std::size_t i) { return id(i % width, i / width); };
    lab.expect("global_ids", items, global_id);
    lab.expect("automatic_global_ids", items, global_id);
    lab.expect("group_ids", items, [&](std::size_t i) { return id(i % width / 4, i / width / 2); });
    lab.expect("local_ids", items, [&](std::size_t i) { return id(i % width % 4, i / width % 2); });

    lab.expect("tripled", lab.number("count") + 64,
               [&](std::size_t i) { return lab.at("padded", i) * (i < lab.number("count") ? 3 : 1); });
}

TEST_P(GoldenLate, Read) {
    GoldenLab lab("12-read", GetParam());
    lab.expect_each("blocking", "for_blocking", squared);
    lab.expect_each("after_event", "for_event", squared);
    lab.expect_each("after_finish", "for_finish", squared);
    lab.expect("tail", lab.count("for_offset") - lab.number("first"),
               [&](std::size_t i) { return squared(lab.at("for_offset", lab.number("first") + i)); });
    lab.expect_each("mapped", "for_map", squared);
    lab.expect("sums", lab.count("a"), [&](std::size_t i) { return lab.at("a", i) + lab.at("b", i); });
    lab.expect_each("negated", "for_wait_list", std::negate{});
}

TEST_P(GoldenLate, Release) {
    GoldenLab("13-release", GetParam()).expect_saxpy();
}

INSTANTIATE_TEST_SUITE_P(PublicSeeds, GoldenLate, testing::ValuesIn(public_seeds));

} // namespace
} // namespace cllab::course
