#pragma once

#include "launch/process.hpp"
#include "rules/finding.hpp"

namespace cllab::rules {

/// The verdict on all the processes of one run.
struct Judged {
    std::vector<Finding> findings;
    std::uint64_t calls = 0;
    std::string damage; ///< why a trace is not whole
};

/// Analyses each trace in `directory`. `outcome` is that of the first process, which may be a script.
Judged analyse_processes(const fs::path& directory, const launch::Outcome& outcome,
                         const launch::Limits& limits);

/// The finding for a host program that the compiler refused, at the line of its first error.
Finding compile_error(const fs::path& source, std::string_view compiler_output);

} // namespace cllab::rules
