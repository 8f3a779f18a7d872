#pragma once

#include "launch/process.hpp"
#include "trace/plan.hpp"

// Runs a program on Oclgrind, the simulator that checks kernels. What it reports goes into the trace,
// so rules::analyse turns it into findings like any other.
namespace cllab::launch {

/// Oclgrind's driver library, if it is installed. CLLAB_OCLGRIND names another.
std::optional<fs::path> find_oclgrind();

struct OclgrindOptions {
    bool uninitialised = true; ///< this check is the one that Oclgrind most often dies of
    /// Prints counts among the program's output. Kernels are then optimised, as on a real device.
    bool count_instructions = false;
};

/// The command under the probe, with Oclgrind as its only driver. Files go into plan.directory.
/// Throws an Error if Oclgrind is not installed.
Command with_oclgrind(Command command, trace::Plan plan, const OclgrindOptions& options = {});

/// What all the work-items of one launch did together. A vector counts as one access, and by its bytes.
struct LaunchCounts {
    std::string kernel;
    std::uint64_t global_loads = 0; ///< with those of __constant memory
    std::uint64_t global_stores = 0;
    std::uint64_t loaded_bytes = 0;
    std::uint64_t stored_bytes = 0;
    std::uint64_t local_stores = 0; ///< a vstoreN or an asynchronous copy counts as one
    std::uint64_t global_atomics = 0;
    std::uint64_t local_atomics = 0;
    std::uint64_t barriers = 0;
};

/// From the output of a run with count_instructions, in the order in which the launches ran.
std::vector<LaunchCounts> instruction_counts(std::string_view output);

} // namespace cllab::launch
