#include "rules/order.hpp"

#include <algorithm>

namespace cllab::rules {
namespace {

constexpr std::size_t most_open_commands = 1024;

struct EventOrder {
    CommandId command = 0;
    bool set = false; ///< of a user event
};

struct QueueOrder {
    CommandId fence = 0;         ///< what every later command waits for
    std::deque<CommandId> loose; ///< out of order: the commands that no marker has gathered yet
};

bool is_barrier(Fn function) {
    return function == Fn::clEnqueueBarrierWithWaitList || function == Fn::clEnqueueBarrier ||
           function == Fn::clEnqueueWaitForEvents;
}

bool is_marker(Fn function) {
    return function == Fn::clEnqueueMarkerWithWaitList || function == Fn::clEnqueueMarker;
}

} // namespace

bool is_blocking(const Call& call) {
    const auto params = call.info().params();
    for (std::size_t i = 1; i < std::min<std::size_t>(params.size(), 3); ++i) {
        if (params[i].name.starts_with("blocking_")) {
            return call.args[i] != CL_FALSE;
        }
    }
    return false;
}

CommandId Order::command_of(Object& event) {
    return event.kind == Kind::event ? event.part<EventOrder>().command : 0;
}

void Order::settle() {
    if (latest_blocks_) {
        mark_complete(latest_);
    }
    latest_ = 0;
    latest_blocks_ = false;
    while (!open_.empty() && (open_.front().complete || open_.size() > most_open_commands)) {
        open_.pop_front();
        ++first_;
    }
}

void Order::apply(const Model& model, const Call& call) {
    Object* first = model.find(call.args[0]).get();
    const bool on_queue = first != nullptr && first->kind == Kind::queue;
    if (!call.returned) {
        return;
    }
    // A wait that fails has still waited, or leaves nothing sure to say.
    if (call.function == Fn::clWaitForEvents) {
        for (const Word handle : call.words("event_list")) {
            mark_complete(model.find(handle) ? command_of(*model.find(handle)) : 0);
        }
    } else if (call.function == Fn::clFinish && on_queue) {
        finish(*first, call.entered);
    } else if (!call.succeeded() || first == nullptr) {
        return;
    } else if (on_queue && call.info().is_enqueue()) {
        enqueue(model, call, *first);
    } else if (call.function == Fn::clSetUserEventStatus) {
        first->part<EventOrder>().set = true;
    } else if (call.function == Fn::clGetEventInfo &&
               call.arg("param_name") == CL_EVENT_COMMAND_EXECUTION_STATUS &&
               !call.bytes("param_value").empty() &&
               trace::value_of<cl_int>(call.bytes("param_value")) <= CL_COMPLETE) {
        mark_complete(command_of(*first));
    }
}

void Order::apply(const Model& model, const trace::Note& note) {
    if (const ObjectRef& event = model.find(note.value); note.kind == trace::NoteKind::callback && event) {
        mark_complete(command_of(*event));
    }
}

void Order::enqueue(const Model& model, const Call& call, Object& queue) {
    const bool in_order = (queue.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    QueueOrder& line = queue.part<QueueOrder>();
    Command command{call.entered, queue.made.call, in_order};
    command.after.push_back(line.fence);
    const std::vector<Word> waits = call.words(call.has("event_list") ? "event_list" : "event_wait_list");
    for (const Word handle : waits) {
        Object* event = model.find(handle).get();
        command.after.push_back(event == nullptr ? 0 : command_of(*event));
        command.gated = command.gated || event == nullptr ||
                        (command.after.back() == 0 && !event->part<EventOrder>().set);
    }
    if (waits.empty() && (is_barrier(call.function) || is_marker(call.function))) {
        command.after.insert(command.after.end(), line.loose.begin(), line.loose.end());
        line.loose.clear();
    }
    std::erase_if(command.after, [&](CommandId earlier) { return complete(earlier); });
    for (const CommandId earlier : command.after) {
        command.gated = command.gated || at(earlier).gated;
    }
    open_.push_back(std::move(command));
    latest_ = first_ + open_.size() - 1;
    latest_blocks_ = is_blocking(call);
    if (in_order || is_barrier(call.function)) {
        line.fence = latest_;
    } else {
        line.loose.push_back(latest_);
        while (complete(line.loose.front())) {
            line.loose.pop_front();
        }
    }
    if (const ObjectRef& event = model.find(trace::value_of<Word>(call.bytes("event")))) {
        event->part<EventOrder>().command = latest_;
    }
}

bool Order::complete(CommandId command) const {
    return command < first_ || at(command).complete;
}

void Order::mark_complete(CommandId command) {
    for (std::vector<CommandId> due{command}; !due.empty();) {
        const CommandId next = due.back();
        due.pop_back();
        if (!complete(next)) {
            at(next).complete = true;
            due.insert(due.end(), at(next).after.begin(), at(next).after.end());
        }
    }
}

void Order::finish(const Object& queue, std::uint64_t time) {
    for (CommandId command = first_ + open_.size(); command-- > first_;) {
        if (!at(command).complete && at(command).queue == queue.made.call && at(command).time < time) {
            mark_complete(command);
        }
    }
}

bool Order::happens_before(CommandId earlier, CommandId later) const {
    if (complete(earlier) || later < first_ || at(later).gated || at(earlier).gated) {
        return true;
    }
    const Command& wanted = at(earlier);
    ++searches_;
    for (std::vector<CommandId> due{later}; !due.empty();) {
        const CommandId next = due.back();
        due.pop_back();
        if (next < earlier || at(next).visited == searches_) {
            continue;
        }
        if (next == earlier || (wanted.in_order && at(next).queue == wanted.queue)) {
            return true;
        }
        at(next).visited = searches_;
        due.insert(due.end(), at(next).after.begin(), at(next).after.end());
    }
    return false;
}

} // namespace cllab::rules
