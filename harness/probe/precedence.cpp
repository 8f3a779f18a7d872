#include "probe/precedence.hpp"

#include "probe/memory.hpp"
#include "trace/call.hpp"

namespace cllab::probe {
namespace {

bool is_barrier_command(Fn function) {
    return function == Fn::clEnqueueBarrier || function == Fn::clEnqueueBarrierWithWaitList ||
           function == Fn::clEnqueueWaitForEvents;
}

bool is_marker_command(Fn function) {
    return function == Fn::clEnqueueMarker || function == Fn::clEnqueueMarkerWithWaitList;
}

} // namespace

int blocking_param(const Call& call) {
    const auto params = call.info().params();
    for (int i = 1; i < std::min<int>(call.info().arity, 3); ++i) {
        if (params[i].name.starts_with("blocking_")) {
            return i;
        }
    }
    return -1;
}

bool is_blocking(const Call& call) {
    const int position = blocking_param(call);
    return position >= 0 && call.args[position] != CL_FALSE;
}

std::vector<Word> wait_list(const Call& call) {
    const bool is_command = call.has("event_wait_list");
    const Word count = call.get(is_command ? "num_events_in_wait_list" : "num_events");
    return trace::words_of(
        readable(call.get(is_command ? "event_wait_list" : "event_list"), count * sizeof(Word)));
}

Word polled_event(const Call& call) {
    const bool polls =
        call.function == Fn::clGetEventProfilingInfo ||
        (call.function == Fn::clGetEventInfo && call.get("param_name") == CL_EVENT_COMMAND_EXECUTION_STATUS);
    return polls ? call.args[0] : 0;
}

bool fetches_unseen_command(const Call& call) {
    return (call.function == Fn::clGetExtensionFunctionAddress ||
            call.function == Fn::clGetExtensionFunctionAddressForPlatform) &&
           readable_until_zero(call.get("func_name"), 1, 1).starts_with("clEnqueue");
}

void Precedence::add_queue(const Call& call, Chain next) {
    const auto ask = [&](cl_command_queue_info query) {
        return trace::value_of<Word>(next.query(Fn::clGetCommandQueueInfo, call.result, query));
    };
    queues_[call.result] = {call.get("context"),
                            (ask(CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0};
}

Precedence::Queue Precedence::queue(Word handle) const {
    const auto found = queues_.find(handle);
    return found == queues_.end() ? Queue{} : found->second;
}

CommandSet Precedence::of_event(Word event) const {
    const auto found = events_.find(event);
    return found == events_.end() ? 0 : found->second;
}

CommandSet Precedence::of_wait_list(const Call& call) const {
    CommandSet commands = 0;
    for (const Word event : wait_list(call)) {
        commands |= of_event(event);
    }
    return commands;
}

CommandSet Precedence::before(const Call& command) const {
    const Queue own = queue(command.args[0]);
    // Some drivers make a marker or barrier wait for the whole queue even when it has a list.
    const bool waits_for_all = is_barrier_command(command.function) || is_marker_command(command.function);
    return of_wait_list(command) | (waits_for_all ? own.before_finish : own.before_next);
}

void Precedence::add_command(const Call& command, CommandSet implied) {
    Queue& own = queues_[command.args[0]];
    own.before_finish |= implied;
    if (!own.out_of_order || is_barrier_command(command.function)) {
        own.before_next |= implied;
    }
    if (const Word* event = command.get<const Word*>("event")) {
        events_[*event] = implied;
    }
}

CommandSet Precedence::awaited_by(const Call& call) const {
    if (call.function == Fn::clFinish) {
        return queue(call.args[0]).before_finish;
    }
    if (call.function == Fn::clWaitForEvents) {
        return of_wait_list(call);
    }
    return is_blocking(call) ? before(call) : 0;
}

void Precedence::forget(CommandSet commands) {
    for (auto& [handle, own] : queues_) {
        own.before_next &= ~commands;
        own.before_finish &= ~commands;
    }
    for (auto event = events_.begin(); event != events_.end();) {
        event->second &= ~commands;
        event = event->second == 0 ? events_.erase(event) : std::next(event);
    }
}

} // namespace cllab::probe
