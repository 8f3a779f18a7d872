// The golden files of labs 01 to 07 came from a device. Here the host works them out again.
#include "golden_lab.hpp"

#include <algorithm>

namespace cllab::course {
namespace {

class GoldenEarly : public testing::TestWithParam<std::uint64_t> {};

TEST_P(GoldenEarly, Queue) {
    GoldenLab lab("04-queue", GetParam());
    lab.expect_each("twice", "numbers", [](double n) { return n + n; });
    lab.expect_each("cube", "numbers", [](double n) { return n * n * n; });
    lab.expect_each("written", "numbers", std::identity{});
    lab.expect_each("relayed", "numbers", std::identity{});
    lab.expect("add_index", lab.count("numbers"),
               [&](std::size_t i) { return lab.at("numbers", i) + static_cast<double>(i); });
    lab.expect_each("magnitude", "numbers", [](double n) { return std::abs(n); });
}

TEST_P(GoldenEarly, Buffer) {
    GoldenLab lab("05-buffer", GetParam());
    const auto plus_amount = [&](double n) { return n + lab.at("amount"); };
    lab.expect_each("squares", "sides", [](double n) { return n * n; });
    lab.expect_each("raised", "prices", plus_amount);
    lab.expect_each("negated", "debts", std::negate{});
    lab.expect_each("bonus", "scores", plus_amount);
}

TEST_P(GoldenEarly, Source) {
    GoldenLab lab("06-source", GetParam());
    lab.expect_each("twice", "numbers", [](double n) { return n + n; });
    constexpr char buffer[] = "Hello, World!\0??";
    lab.expect("greeting", 16, [&](std::size_t i) { return buffer[i]; });
    lab.expect("indexes", lab.number("items"), [](std::size_t i) { return static_cast<double>(i); });
    // Flipping the three low bits reverses each group of 8.
    lab.expect("mirrored", lab.count("numbers"),
               [&](std::size_t i) { return lab.at("weights", i % 8) * lab.at("numbers", i ^ 7U); });
}

TEST_P(GoldenEarly, Program) {
    GoldenLab lab("07-program", GetParam());
    const double k = lab.at("k");
    lab.expect_each("scaled", "numbers", [&](double n) { return n * k; });
    lab.expect_each("shifted", "numbers", [&](double n) { return n + k; });
    lab.expect_each("flipped", "numbers", [&](double n) { return k - n; });
    lab.expect_each("lowered", "numbers", [&](double n) { return n - k; });
    lab.expect_each("capped", "numbers", [&](double n) { return std::min(n, k); });
}

INSTANTIATE_TEST_SUITE_P(PublicSeeds, GoldenEarly, testing::ValuesIn(public_seeds));

} // namespace
} // namespace cllab::course
