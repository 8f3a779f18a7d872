#pragma once

#include "course/manifest.hpp"
#include "course/options.hpp"

namespace cllab::course {

/// Writes the starter, input.txt and the golden files from the solution. Returns what it did, a line each.
/// An answer file that somebody has changed is first kept beside it, with a suffix.
std::vector<std::string> bless(const Lab& lab, const CheckOptions& options);

/// How the generated files differ from what bless() would write, a line each. The answer files
/// themselves count only with `answers_too`, since they are the student's to change.
std::vector<std::string> stale_files(const Lab& lab, bool answers_too);

/// Moves a file to the first free name of NAME.backup-1, NAME.backup-2, ... and returns that.
fs::path move_to_backup(const fs::path& file);

} // namespace cllab::course
