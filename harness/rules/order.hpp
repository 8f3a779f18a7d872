#pragma once

// Happens-before over queues, events and waits. It errs on the side of order: a wait on any host
// thread counts for all of them, and a command too old to be remembered counts as complete.

#include "rules/model.hpp"

namespace cllab::rules {

/// Commands are numbered from 1 as they are enqueued; 0 is none, and is always complete.
using CommandId = std::uint64_t;

class Order {
public:
    /// Each comes after Model::apply of the same.
    void apply(const Model& model, const Call& call);
    void apply(const Model& model, const trace::Note& note);

    /// Ends a call. A blocking command is complete only from now, so that rules can ask what ordered it.
    void settle();

    /// The command that the call just applied enqueued, or 0.
    CommandId latest() const { return latest_; }
    static CommandId command_of(Object& event);

    /// Whether the host has seen to it that the command is over: by blocking, waiting, polling or a callback.
    bool complete(CommandId command) const;
    /// Whether `earlier` is sure to be over before `later` starts. Ask as `later` is enqueued.
    /// Where either waits for a user event, the host decides their order, and the answer is yes.
    bool happens_before(CommandId earlier, CommandId later) const;
    /// Whether it waits for a user event, so that it may run after commands that are enqueued later.
    bool is_gated(CommandId command) const { return command >= first_ && at(command).gated; }

private:
    struct Command {
        std::uint64_t time = 0;
        std::uint64_t queue = 0; ///< the call that made its queue
        bool in_order = true;
        bool complete = false;
        bool gated = false; ///< it waits for a user event, which the host may set at any later time
        std::vector<CommandId> after;
        mutable std::uint64_t visited = 0;
    };

    void enqueue(const Model& model, const Call& call, Object& queue);
    void mark_complete(CommandId command);
    void finish(const Object& queue, std::uint64_t time);
    Command& at(CommandId command) { return open_[command - first_]; }
    const Command& at(CommandId command) const { return open_[command - first_]; }

    std::deque<Command> open_;
    CommandId first_ = 1;
    CommandId latest_ = 0;
    bool latest_blocks_ = false;
    mutable std::uint64_t searches_ = 0;
};

/// Whether the call returns only when its command is complete.
bool is_blocking(const Call& call);

} // namespace cllab::rules
