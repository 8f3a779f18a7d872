#pragma once

#include "course/manifest.hpp"
#include "course/options.hpp"

namespace cllab::course {

/// One thing that must be true of a lab before students get it.
struct Proof {
    std::string claim;
    std::vector<std::string> problems;
    Status status = Status::passed;
    std::optional<LabVerdict> verdict; ///< a check that says more about the problems
};

/// Tries each claim, and hands it to `on_proof` at once. The lab's given code is tried against the tasks
/// of `course_labs`, and its golden files on each of `devices`.
void verify_lab(const Lab& lab, const std::vector<Lab>& course_labs,
                const std::vector<launch::Device>& devices, const CheckOptions& options,
                const std::function<void(const Proof&)>& on_proof);

} // namespace cllab::course
