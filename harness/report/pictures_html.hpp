#pragma once

#include "course/verdict.hpp"

namespace cllab::report {

/// For each of the task's wrong pictures: the expected one, the actual one, and where they differ.
std::string pictures_html(const course::TaskVerdict& task);

} // namespace cllab::report
