#include "course/precedence.hpp"

#include "rules/order.hpp"

namespace cllab::course {

Precedence precedence_of(const Recording& run, const trace::Call& earlier, const trace::Call& later) {
    Precedence found = Precedence::nothing;
    if (earlier.index >= later.index) {
        return found;
    }
    // The order forgets what is complete, so it has to be asked just as `later` is enqueued.
    trace::Reader reader(run.trace_file.string());
    rules::Model model(reader);
    rules::Order order;
    rules::CommandId first = 0;
    reader.read(
        [&](const trace::Call& call) {
            model.apply(call);
            order.apply(model, call);
            if (call.index == earlier.index) {
                first = order.latest();
            } else if (call.index == later.index && first != 0 && order.latest() != 0 &&
                       order.happens_before(first, order.latest())) {
                found = order.complete(first) ? Precedence::host : Precedence::device;
            }
            order.settle();
        },
        [&](const trace::Note& note) {
            model.apply(note);
            order.apply(model, note);
        });
    return found;
}

} // namespace cllab::course
