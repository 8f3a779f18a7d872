// The golden files of the electives came from a device. Here the host works them out again.
#include "../../labs/electives/blur/scene.hpp"
#include "golden_lab.hpp"

#include <algorithm>
#include <numeric>

namespace cllab::course {
namespace {

using Numbers = std::vector<double>;

Numbers numbers_of(const GoldenLab& lab, const std::string& input) {
    Numbers numbers(lab.count(input));
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        numbers[i] = lab.at(input, i);
    }
    return numbers;
}

void expect_all(GoldenLab& lab, const std::string& result, const Numbers& numbers) {
    lab.expect(result, numbers.size(), [&](std::size_t i) { return numbers[i]; });
}

double total_of(const Numbers& numbers) {
    return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

std::vector<Numbers> pieces_of(const Numbers& numbers, std::size_t size) {
    std::vector<Numbers> pieces((numbers.size() + size - 1) / size);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        pieces[i / size].push_back(numbers[i]);
    }
    return pieces;
}

class GoldenKernels : public testing::TestWithParam<std::uint64_t> {};

TEST_P(GoldenKernels, Blur) {
    GoldenLab lab("blur", GetParam());
    const int width = static_cast<int>(lab.at("width"));
    const int height = static_cast<int>(lab.at("height"));
    const Numbers grain = numbers_of(lab, "grain");
    const std::vector<unsigned char> scene = given::draw_scene(width, height, {grain.begin(), grain.end()});
    const auto distance = [](int a, int b) { return std::abs(a - b); };
    // Every pixel is weighed by how often it stands in the window, where the kernels walk the window.
    const auto blurred = [&](std::size_t at, const std::function<int(int, int, int)>& weight) {
        int sum = 0;
        int weights = 0;
        for (int i = 0; i < width * height; ++i) {
            const int times = weight(static_cast<int>(at) % width, i % width, width) *
                              weight(static_cast<int>(at) / width, i / width, height);
            sum += times * scene[i];
            weights += times;
        }
        return std::floor(static_cast<double>(sum) / weights);
    };
    lab.expect("inverted", scene.size(), [&](std::size_t i) { return scene[i] ^ 0xFFU; });
    lab.expect("mirrored", scene.size(),
               [&](std::size_t i) { return scene[(i / width + 1) * width - 1 - i % width]; });
    lab.expect("clamped", scene.size(), [&](std::size_t i) {
        return blurred(i, [&](int centre, int other, int size) {
            const bool on_edge = centre == other && (centre == 0 || centre == size - 1);
            return on_edge ? 2 : static_cast<int>(distance(centre, other) <= 1);
        });
    });
    const double radius = lab.at("radius");
    lab.expect("cropped", scene.size(), [&](std::size_t i) {
        return blurred(i, [&](int centre, int other, int) { return distance(centre, other) <= radius; });
    });
}

TEST_P(GoldenKernels, Reduce) {
    GoldenLab lab("reduce", GetParam());
    Numbers reversed;
    for (const Numbers& piece : pieces_of(numbers_of(lab, "cards"), lab.number("group"))) {
        reversed.insert(reversed.end(), piece.rbegin(), piece.rend());
    }
    expect_all(lab, "reversed", reversed);
    const auto values = pieces_of(numbers_of(lab, "values"), lab.number("group"));
    lab.expect("sums", values.size(), [&](std::size_t i) { return total_of(values[i]); });
    const auto depths = pieces_of(numbers_of(lab, "depths"), lab.number("odd_group"));
    lab.expect("maxima", depths.size(), [&](std::size_t i) { return std::ranges::max(depths[i]); });
    expect_all(lab, "total", {total_of(numbers_of(lab, "values"))});
}

TEST_P(GoldenKernels, Histogram) {
    GoldenLab lab("histogram", GetParam());
    Numbers chosen = numbers_of(lab, "scores");
    std::erase_if(chosen, [&](double score) { return score < lab.at("threshold"); });
    std::ranges::sort(chosen);
    expect_all(lab, "high", {static_cast<double>(chosen.size())});
    expect_all(lab, "chosen", chosen);
    const Numbers values = numbers_of(lab, "values");
    for (const char* result : {"bins", "merged"}) {
        lab.expect(result, lab.number("bin_count"),
                   [&](std::size_t bin) { return std::ranges::count(values, static_cast<double>(bin)); });
    }
}

TEST_P(GoldenKernels, Matmul) {
    GoldenLab lab("matmul", GetParam());
    const std::size_t n = lab.number("n");
    const std::size_t k = lab.number("k");
    const auto a_rows = pieces_of(numbers_of(lab, "a"), k);
    const auto b_rows = pieces_of(numbers_of(lab, "b"), n);
    // A row of the product is a weighted sum of the rows of b.
    Numbers product(a_rows.size() * n);
    for (std::size_t row = 0; row < a_rows.size(); ++row) {
        for (std::size_t i = 0; i < k * n; ++i) {
            product[row * n + i % n] += a_rows[row][i / n] * b_rows[i / n][i % n];
        }
    }
    expect_all(lab, "naive", product);
    expect_all(lab, "tiled", product);
    lab.expect("transposed", k * n, [&](std::size_t i) { return b_rows[i % k][i / k]; });
}

TEST_P(GoldenKernels, Pipeline) {
    GoldenLab lab("pipeline", GetParam());
    const auto scrambled = [&](double start) {
        auto value = static_cast<std::uint64_t>(start);
        for (std::size_t round = 0; round < lab.number("rounds"); ++round) {
            value = ((value ^ (value / 32768)) * 69069 + 1) % (std::uint64_t{1} << 32U);
        }
        return static_cast<double>(value);
    };
    lab.expect("handoff", lab.count("values") / lab.number("chunks"),
               [&](std::size_t i) { return scrambled(lab.at("values", i)); });
    lab.expect_each("overlap", "values", scrambled);
    lab.expect_each("reuse", "values", scrambled);
}

INSTANTIATE_TEST_SUITE_P(PublicSeeds, GoldenKernels, testing::ValuesIn(public_seeds));

} // namespace
} // namespace cllab::course
