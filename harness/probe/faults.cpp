// Makes the call that the plan names go wrong.
#include "probe/layers.hpp"
#include "probe/objects.hpp"
#include "probe/session.hpp"

#include <atomic>
#include <csignal>
#include <unistd.h>

namespace cllab::probe {
namespace {

bool is_faults_turn(const Call& call, const trace::Fault& fault) {
    static std::atomic<std::uint64_t> seen;
    if (call.function != fault.function || (fault.site != 0 && call.site != fault.site)) {
        return false;
    }
    return ++seen == fault.occurrence || fault.occurrence == 0;
}

void flip_output_bits(const Call& call) {
    const auto params = call.info().params();
    for (std::size_t i = 0; i < params.size(); ++i) {
        const std::span<char> stored = stored_output(call, i);
        if (!stored.empty() && params[i].element_size == 1) {
            stored[0] ^= 1;
        }
    }
}

} // namespace

void inject_fault(Call& call, Chain next) {
    using Kind = trace::Fault::Kind;
    const trace::Fault& fault = plan().fault;
    switch (is_faults_turn(call, fault) ? fault.kind : Kind::none) {
    case Kind::none:
        return next(call);
    case Kind::fail:
        // A program that stops now must not be blamed for what commands in flight then do.
        finish_queues();
        return call.answer(trace::Origin::injected, fault.code);
    case Kind::false_code:
        next(call);
        finish_queues();
        call.origin = trace::Origin::injected;
        call.code = fault.code;
        return;
    case Kind::corrupt_output:
        next(call);
        if (call.succeeded()) {
            finish_queues();
            flip_output_bits(call);
        }
        return;
    case Kind::crash:
        std::signal(SIGSEGV, SIG_DFL);
        std::raise(SIGSEGV);
        return;
    case Kind::hang:
        for (;;) {
            ::pause();
        }
    }
}

} // namespace cllab::probe
