#pragma once

#include "course/manifest.hpp"
#include "course/value.hpp"

namespace cllab::launch {
struct Device;
}

namespace cllab::course {

class Recording;

/// A comparison with a series that came out wrong.
struct Mismatch {
    std::string name; ///< of the series
    std::string message;
    const Series* expected = nullptr;
    Tolerance tolerance;
    std::size_t first = 0; ///< the index in `expected` at which `actual` starts
    std::string actual;
};

/// All that an expression can see. What is null here evaluates to null.
struct Scope {
    const Lab* lab = nullptr;
    const DataSet* inputs = nullptr;
    const DataSet* golden = nullptr;
    const launch::Device* device = nullptr;
    const Recording* run = nullptr;
    fs::path folder; ///< for file()
    const trace::Call* call = nullptr;
    std::vector<std::pair<std::string, Value>> variables; ///< the latest of a name counts
    std::optional<Mismatch> mismatch;                     ///< the last one that matches() saw
};

Value evaluate(const Expression& expression, Scope& scope);

/// The names that a manifest has declared so far.
struct Vocabulary {
    std::vector<std::string> inputs;
    std::vector<std::string> results;
    std::vector<std::string> variables = {"it"};
};

/// Throws an Error, with a suggestion, for a name that could only ever be null.
void check_names(const Expression& expression, Vocabulary vocabulary);
/// Throws an Error with a suggestion.
opencl::Fn function_named(const std::string& name);

/// Why `bytes` are not all of `expected`, or not its part from `first` on; nothing if they are.
std::optional<std::string> explain_mismatch(std::string_view bytes, const Series& expected,
                                            Tolerance tolerance,
                                            std::optional<std::size_t> first = std::nullopt);

} // namespace cllab::course
