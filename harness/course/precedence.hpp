#pragma once

#include "course/recording.hpp"

namespace cllab::course {

/// What makes sure that one command is over before another starts.
enum class Precedence {
    nothing,
    device, ///< a wait list or a queue's order, or a chain of them
    host,   ///< the host had waited for the first before it enqueued the second
};

/// `earlier` and `later` are the calls that enqueued the commands.
Precedence precedence_of(const Recording& run, const trace::Call& earlier, const trace::Call& later);

} // namespace cllab::course
