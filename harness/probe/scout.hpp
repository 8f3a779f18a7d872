#pragma once

#include "probe/stacks.hpp"

#include <optional>

// What will the program do to some memory before its next OpenCL call? Protecting pages in the program
// itself would break the system calls and driver threads that share them. So a scout finds out: a
// forked copy, which runs ahead without any effect on the world while the program waits.
namespace cllab::probe {

struct WatchedRange {
    trace::Word begin = 0;
    trace::Word end = 0;
    bool untouchable = false; ///< otherwise only freeing it counts
};

struct Sighting {
    int range = -1;
    bool freed = false;
    trace::Word offset = 0;
    std::size_t depth = 0;
    trace::Word frames[deepest_stack]{};
};

/// The first thing that the program will do to one of at most 64 ranges, if the scout gets that far in
/// its processor time. This returns in the scout too, with nothing. Scouts need Linux on x86-64.
std::optional<Sighting> scout_ahead(std::span<const WatchedRange> ranges, int milliseconds);

void end_if_scout();

} // namespace cllab::probe
