#pragma once

#include "rules/finding.hpp"

namespace cllab::rules {

/// Where line `line` of a program's `source` stands in the user's files: in a string literal of one of
/// `host_files`, or in a .cl file beside one. Nothing unless exactly one place fits best.
std::optional<Location> find_kernel_line(std::string_view source, int line,
                                         const std::vector<std::string>& host_files);

} // namespace cllab::rules
