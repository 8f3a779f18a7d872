#pragma once

#include "conform/results.hpp"

#include <span>

namespace cllab::conform {

struct BatchSettings {
    launch::Device device;
    unsigned seconds = 30; ///< for one case; a call that compiles nothing gets a tenth of it
    /// Changes the command that starts the suite. Tests put the probe in with it.
    std::function<launch::Command(launch::Command)> wrap;
};

/// Runs cases in one process of the suite, until they end or it does. The results are those of the first
/// cases, and there is at least one. `on_result` is called as each arrives.
std::vector<Result> run_batch(std::span<const Case* const> cases, const BatchSettings& settings,
                              const std::function<void()>& on_result);

} // namespace cllab::conform
