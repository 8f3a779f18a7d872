#pragma once

#include "conform/results.hpp"

namespace cllab::report {

/// One case to a line, so that a stored run reads and diffs well.
std::string conform_json(const conform::Catalogue& catalogue, const conform::Run& run,
                         const conform::Verdict& verdict);

/// Reads what conform_json() wrote. Throws an Error that names the file and the fault.
conform::Run read_conform_run(const fs::path& file);

} // namespace cllab::report
