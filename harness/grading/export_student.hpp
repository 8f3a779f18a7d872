#pragma once

#include "course/course.hpp"

namespace cllab::grading {

/// Writes a workspace that also has a launcher and a CMake project, and cllab's sources if this copy
/// has them. Throws an Error, before writing, unless `destination` is a new or empty folder.
void export_student_kit(const course::Course& course, const fs::path& destination);

} // namespace cllab::grading
