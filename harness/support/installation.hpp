#pragma once

#include "support/files.hpp"

namespace cllab {

/// Where this copy of cllab keeps its parts, found from the running program's own path.
fs::path cllab_program();
/// The probe and the helper programs.
fs::path private_dir();
/// The course that ships with cllab: course.toml, labs/, kernels/ and golden/.
fs::path data_dir();
/// The user's cache for cllab. It may not exist, or not be writable.
fs::path cache_dir();

/// The value of an environment variable; empty when it is not set.
std::string environment(const char* name);
/// The full path of a program on PATH.
std::optional<fs::path> find_program(const std::string& name);

} // namespace cllab
