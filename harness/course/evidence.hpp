#pragma once

#include "course/evaluate.hpp"
#include "course/recording.hpp"

namespace cllab::course {

/// What one run shows of one task.
struct TaskEvidence {
    std::set<std::uint64_t> selected;        ///< the calls that its evidence is about
    std::set<std::uint64_t> met;             ///< those of them that meet it
    std::optional<rules::Finding> shortfall; ///< the first evidence, due in this run, that is not met
    bool also_plain = false;                 ///< that evidence is due in the plain run too
    std::optional<Mismatch> mismatch;        ///< the wrong data behind the shortfall
};

/// An error that a task asked the program to provoke, and that it did provoke.
struct ProvokedError {
    std::size_t task = 0;
    std::uint64_t call = 0;
    bool stops = false;
};

struct RunEvidence {
    std::vector<TaskEvidence> tasks;
    std::vector<ProvokedError> provoked;
    std::set<std::uint64_t> intended_failures;
};

/// Looks for every task's evidence in scope.run.
RunEvidence gather_evidence(const Lab& lab, Scope scope);

/// Compares what the program saved with the golden results of a task.
std::optional<rules::Finding> check_results(const Task& task, const Scope& scope);

} // namespace cllab::course
