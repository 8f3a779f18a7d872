#pragma once

#include "course/course.hpp"
#include "rules/catalogue.hpp"

namespace cllab::course {

/// What there is to say of an error code or a rule.
struct Explanation {
    rules::Entry entry;
    std::optional<std::int32_t> code;
    std::optional<opencl::Fn> call; ///< the one to study
};

/// The error codes in descending order, then the rules.
std::vector<Explanation> explanations();

/// `typed` is -54, 54, CL_INVALID_WORK_GROUP_SIZE (in any case, with or without CL_) or a rule's id.
/// Throws an Error with a suggestion.
Explanation find_explanation(std::string_view typed);

/// The lab that provokes the error or pays for the rule; else the one that has most to do with
/// the call. Null if there is none.
const Lab* teaching_lab(const Explanation& explanation, const std::vector<Lab>& labs);

} // namespace cllab::course
