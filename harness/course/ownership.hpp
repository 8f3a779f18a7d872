#pragma once

#include "course/evidence.hpp"

namespace cllab::course {

/// Which task each call of a run belongs to. It goes by evidence and call stacks, never by names,
/// since a student may arrange the program in any way.
class Ownership {
public:
    Ownership(const Recording& run, const RunEvidence& evidence);

    /// Nothing for a call that has no task's call near it.
    std::optional<std::size_t> of(const trace::Call& call) const;
    /// The task that the program was working on when it ended.
    std::size_t of_ending() const;

private:
    std::optional<std::size_t> nearest_to(const trace::Call& call, const std::set<std::size_t>& among) const;

    const Recording& run_;
    const RunEvidence& evidence_;
    std::map<std::uint64_t, std::set<std::size_t>> claims_;
};

} // namespace cllab::course
