// Two profiles that share one layer, which asks the plan what to hold back.
#include "probe/held_commands.hpp"
#include "probe/layers.hpp"
#include "probe/session.hpp"

namespace cllab::probe {

void play_late_transfers(Call& call, Chain next) {
    hold_commands_back(call, next);
}

void play_reordered(Call& call, Chain next) {
    static const bool is_played_above = plays("late-transfers");
    if (is_played_above) {
        next(call);
    } else {
        hold_commands_back(call, next);
    }
}

} // namespace cllab::probe
