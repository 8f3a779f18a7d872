// Marks in the program's output where a call failed, so that the harness knows what was printed after it.
#include "probe/layers.hpp"

#include <cstdio>

namespace cllab::probe {

void mark_failures(Call& call, Chain next) {
    // Line by line, so that a crash loses nothing that was printed, and stdout keeps its order with stderr.
    [[maybe_unused]] static const bool by_line =
        std::fflush(stdout) + std::setvbuf(stdout, nullptr, _IOLBF, 0) == 0;
    next(call);
    if (!call.succeeded()) {
        std::fflush(stdout);
        ::dprintf(2, "%s%llu;", trace::failure_mark.data(), static_cast<unsigned long long>(call.index));
    }
}

} // namespace cllab::probe
