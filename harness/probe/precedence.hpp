#pragma once

#include "probe/call.hpp"

#include <bit>
#include <unordered_map>

namespace cllab::probe {

/// Up to 64 commands that a layer cares about, a bit each.
using CommandSet = std::uint64_t;
constexpr int command_slots = 64;

constexpr CommandSet only(int slot) {
    return CommandSet{1} << static_cast<unsigned>(slot);
}

template <typename Visit>
void for_each_slot(CommandSet commands, Visit visit) {
    for (; commands != 0; commands &= commands - 1) {
        visit(std::countr_zero(commands));
    }
}

/// The position of blocking_read and its kin, or -1.
int blocking_param(const Call& call);
/// A transfer or map that returns only when it is complete.
bool is_blocking(const Call& call);
/// The events that a call is to wait for, as far as the list can be read.
std::vector<Word> wait_list(const Call& call);
/// The event that a query asks about, if the answer tells whether it is complete; otherwise null.
Word polled_event(const Call& call);
/// Whether the program asks for the address of a command that would then pass the probe by.
bool fetches_unseen_command(const Call& call);

/// Which of those commands each queue and each event comes after. In doubt it says that one does.
class Precedence {
public:
    struct Queue {
        Word context = 0; ///< null for a queue whose making was not seen
        bool out_of_order = false;
        CommandSet before_next = 0;
        CommandSet before_finish = 0;
    };

    /// Hears of a call that made a queue.
    void add_queue(const Call& call, Chain next);
    Queue queue(Word handle) const;

    /// What must be complete before this command starts.
    CommandSet before(const Call& command) const;
    /// Hears of an enqueued command, whose completion implies that of `implied`.
    void add_command(const Call& command, CommandSet implied);
    CommandSet of_event(Word event) const;
    /// What is complete once this call has returned.
    CommandSet awaited_by(const Call& call) const;

    void forget(CommandSet commands);
    /// The owner should forget everything, so that memory stays bounded.
    bool is_full() const { return events_.size() >= 1024; }

private:
    CommandSet of_wait_list(const Call& call) const;

    std::unordered_map<Word, Queue> queues_;
    std::unordered_map<Word, CommandSet> events_;
};

} // namespace cllab::probe
