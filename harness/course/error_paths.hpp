#pragma once

#include "course/evidence.hpp"
#include "course/sweep.hpp"

// An error that a task provokes must be reported by name, and recovered from.
namespace cllab::course {

/// From the run alone: whether the error's name follows it in the output.
std::optional<rules::Finding> check_reported(const Recording& run, const RunEvidence& evidence,
                                             const ProvokedError& error);

/// Runs the program again with another code at that call. If nothing changes, the name was a constant.
std::optional<rules::Finding> check_reaction(const Recording& run, const ProvokedError& error,
                                             const SweepOptions& options);

} // namespace cllab::course
