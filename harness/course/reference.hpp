#pragma once

#include "course/manifest.hpp"
#include "course/options.hpp"

namespace cllab::course {

/// Runs the reference solution with the inputs of options.seed, and returns what it saved.
DataSet reference_results(const Lab& lab, const CheckOptions& options);

/// The golden file for options.seed or, where there is none, the reference's results.
DataSet expected_results(const Lab& lab, const CheckOptions& options);

} // namespace cllab::course
