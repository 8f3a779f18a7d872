// The golden files of labs 08 to 13 came from a device. Here the host works them out again.
#include "course/course.hpp"
#include "course/inputs.hpp"
#include "support/installation.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace cllab::course {
namespace {

/// One lab's inputs for one seed, and its golden file.
class LateLab {
public:
    LateLab(std::string_view id, std::uint64_t seed)
        : lab_(load_lab(find_lab(load_course(data_dir() / "course.toml"), id))),
          inputs_(make_inputs(lab_, seed)),
          unproved_(parse_data(read_file(golden_file(lab_, seed)), golden_file(lab_, seed).string())) {}
    ~LateLab() {
        for (const auto& [name, series] : unproved_) {
            ADD_FAILURE() << "nothing proves the result '" << name << "' of " << lab_.id;
        }
    }

    double at(const std::string& input, std::size_t index = 0) const { return inputs_.at(input).at(index); }
    std::size_t number(const std::string& input) const { return static_cast<std::size_t>(at(input)); }
    std::size_t count(const std::string& input) const { return inputs_.at(input).count; }

    void expect(const std::string& result, std::size_t count,
                const std::function<double(std::size_t)>& element, double relative = 0) {
        const auto golden = unproved_.extract(result);
        ASSERT_FALSE(golden.empty()) << "no result '" << result << "'";
        ASSERT_EQ(golden.mapped().count, count) << result;
        for (std::size_t i = 0; i < count; ++i) {
            const double wanted = element(i);
            ASSERT_NEAR(golden.mapped().at(i), wanted, relative * std::abs(wanted))
                << result << "[" << i << "]";
        }
    }

    /// The result is `function` of each element of the input.
    void expect_each(const std::string& result, const std::string& input,
                     const std::function<double(double)>& function) {
        const Series& values = inputs_.at(input);
        expect(result, values.count, [&](std::size_t i) { return function(values.at(i)); });
    }

    /// In doubles, with no tolerance: the inputs are meant to make every step exact in a float.
    void expect_saxpy() {
        const double a = at("a");
        const Series& x = inputs_.at("x");
        const Series& y = inputs_.at("y");
        expect("saxpy", x.count, [&](std::size_t i) { return a * x.at(i) + y.at(i % y.count); });
    }

private:
    Lab lab_;
    DataSet inputs_;
    DataSet unproved_;
};

double squared(double value) {
    return value * value;
}

class GoldenLate : public testing::TestWithParam<std::uint64_t> {};

TEST_P(GoldenLate, Build) {
    LateLab lab("08-build", GetParam());
    lab.expect_each("amplified", "numbers", [&](double n) { return n * lab.at("factor"); });
    lab.expect_each("from_binary", "numbers", std::negate{});
    lab.expect_each("negated", "numbers", std::negate{});
    lab.expect_each("capped", "numbers", [&](double n) { return std::min(n, lab.at("limit")); });
}

TEST_P(GoldenLate, Kernel) {
    LateLab lab("09-kernel", GetParam());
    lab.expect_each("squares", "numbers", squared);
    lab.expect_each("negated", "numbers", std::negate{});
    lab.expect_each("raised", "numbers", [&](double n) { return n + lab.at("amount"); });
}

TEST_P(GoldenLate, Arguments) {
    LateLab lab("10-args", GetParam());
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
    LateLab lab("11-execute", GetParam());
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
    LateLab lab("12-read", GetParam());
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
    LateLab("13-release", GetParam()).expect_saxpy();
}

INSTANTIATE_TEST_SUITE_P(PublicSeeds, GoldenLate, testing::ValuesIn(public_seeds));

} // namespace
} // namespace cllab::course
