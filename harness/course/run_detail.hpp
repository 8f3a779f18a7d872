#pragma once

#include "course/evidence.hpp"
#include "rules/story.hpp"

namespace cllab::course {

/// Data that differs from what was expected.
struct WrongResult {
    std::string name; ///< of the expected series
    Series expected;
    Tolerance tolerance;
    std::size_t first = 0; ///< the index in `expected` at which `actual` starts
    std::string actual;
    std::optional<std::uint64_t> launch; ///< the call whose kernel left these bytes in a buffer
};

/// What the plain run of a lab did, for a page to show.
struct RunDetail {
    rules::Story story;
    std::vector<WrongResult> wrong;
    std::string output;
};

/// Files are named as the stage has them.
RunDetail detail_of(const Scope& scope, const RunEvidence& evidence);

} // namespace cllab::course
