#pragma once

#include "course/stage.hpp"

// A task's kernels run once more, on small inputs under Oclgrind, which sees what a device lets pass.
namespace cllab::course {

bool has_kernel_checks(const Lab& lab);

/// The names that a kernel's `require` may use for what Oclgrind counts.
std::vector<std::string> count_names();

/// What a [[task.kernel]] asks of the plain run: that the kernel is launched on the inputs in `reads`, and
/// is what puts `result` (unless that is empty) in its argument number `output`.
std::vector<Evidence> kernel_evidence(const std::string& kernel, const std::vector<std::string>& reads,
                                      std::int64_t output, const std::string& result);

/// Runs the compiled program under Oclgrind, and holds what that shows against `tasks`.
void check_kernels(const Lab& lab, const Answers& answers, const CheckOptions& options, Stage& stage,
                   std::vector<TaskVerdict>& tasks);

} // namespace cllab::course
