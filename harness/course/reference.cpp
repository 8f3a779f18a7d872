#include "course/reference.hpp"

#include "course/inputs.hpp"
#include "course/stage.hpp"
#include "course/starter.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace cllab::course {
namespace {

DataSet read_golden(const Lab& lab, const fs::path& file) {
    DataSet golden = parse_data(read_file(file), file.string());
    for (const auto& [name, spec] : lab.results) {
        if (!golden.contains(name) || golden.at(name).type != spec.type) {
            throw Error(fmt::format("{} has no {} result '{}'; 'cllab author bless {}' writes it anew",
                                    file.string(), type_name(spec.type), name, lab.id));
        }
    }
    return golden;
}

} // namespace

DataSet reference_results(const Lab& lab, const CheckOptions& options) {
    DataSet results;
    if (lab.results.empty()) {
        return results;
    }
    Stage stage(lab, solution_answers(lab), make_inputs(lab, options.seed), options);
    if (const auto error = stage.compile()) {
        throw Error(fmt::format("the reference solution of {} does not compile:\n{}", lab.id, error->detail));
    }
    const Recording run = stage.run({});
    for (const auto& [name, spec] : lab.results) {
        const Series series = series_of(spec.type, run.result(name).value_or(""));
        if (series.count == 0 || !std::all_of(series.period.begin(), series.period.end(),
                                              [](double value) { return std::isfinite(value); })) {
            throw Error(fmt::format(
                "the reference solution of {} saved no finite result '{}' for seed {}; it {}:\n{}", lab.id,
                name, options.seed, launch::describe(run.outcome, run.limits),
                shortened(run.outcome.output, 2000)));
        }
        results[name] = series;
    }
    return results;
}

DataSet expected_results(const Lab& lab, const CheckOptions& options) {
    if (options.golden != nullptr) {
        return *options.golden;
    }
    if (lab.results.empty()) {
        return {};
    }
    const fs::path file = golden_file(lab, options.seed);
    if (std::find(std::begin(public_seeds), std::end(public_seeds), options.seed) != std::end(public_seeds) ||
        fs::exists(file)) {
        return read_golden(lab, file);
    }
    if (!fs::exists(lab.directory() / solution_name("main.cpp"))) {
        throw Error(fmt::format(
            "seed {} needs the reference solution, which this kit does not hold; use seed 1, 2 or 3",
            options.seed));
    }
    return reference_results(lab, options);
}

} // namespace cllab::course
