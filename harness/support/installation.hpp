#pragma once

#include "support/files.hpp"

#include <memory>

namespace cllab {

/// Where this copy of cllab keeps its parts, found from the running program's own path.
fs::path cllab_program();
/// The probe and the helper programs.
fs::path private_dir();
/// The course that ships with cllab: course.toml, labs/, kernels/ and golden/.
fs::path data_dir();
/// The user's cache for cllab. It may not exist, or not be writable.
fs::path cache_dir();

/// PoCL lists no device if it cannot write its kernel cache. Where the user's is read-only, this gives
/// the programs that cllab starts another, for as long as the result lives.
std::unique_ptr<ScratchDir> lend_driver_cache();

/// The value of an environment variable; empty when it is not set.
std::string environment(const char* name);
/// The full path of a program on PATH.
std::optional<fs::path> find_program(const std::string& name);

} // namespace cllab
