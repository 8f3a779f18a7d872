#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cllab::rules {

/// An error breaks the specification, a warning is almost surely a mistake, a note is advice.
enum class Severity { note, warning, error };

struct Location {
    std::string file; ///< empty when the finding is about the whole program
    int line = 0;
    int column = 0;

    bool operator==(const Location&) const = default;
};

struct Related {
    Location where;
    std::string message;
};

struct Finding {
    std::string rule;
    Severity severity = Severity::error;
    std::string message;
    Location where;
    std::vector<Related> related;
    std::string help;   ///< what to do, in a line
    std::string detail; ///< text from elsewhere, shown as it is: a build log, the compiler's message
    std::uint64_t count = 1;
    // For a finding inside device code:
    std::string kernel;
    int kernel_line = 0;
    /// The index of the call at fault, which decides the task that pays for it. For a leak, the
    /// call that made the object.
    std::optional<std::uint64_t> call;

    bool fails() const { return severity != Severity::note; }
};

constexpr std::string_view severity_name(Severity severity) {
    return severity == Severity::error ? "error" : severity == Severity::warning ? "warning" : "note";
}

} // namespace cllab::rules
