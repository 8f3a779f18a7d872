// Notes how the program ends: where it crashed, or that it reached exit().
#include "probe/layers.hpp"
#include "probe/session.hpp"
#include "probe/stacks.hpp"

#include <csignal>
#include <cstdlib>

namespace cllab::probe {
namespace {

void note_crash(int signal, siginfo_t* info, void* /*context*/) {
    Word frames[deepest_stack];
    const Word address = signal == SIGABRT ? 0 : to_word(info->si_addr);
    write_note(trace::NoteKind::crash, 0, signal, address, {}, current_stack(frames));
    // A driver's compiler may have put its own handler on top, and passed the signal on to this one.
    std::signal(signal, SIG_DFL);
    std::raise(signal);
}

void note_exit() {
    Word frames[deepest_stack];
    write_note(trace::NoteKind::exit, 0, 0, 0, {}, current_stack(frames));
}

bool install_ending_hooks() {
    struct sigaction hook {};
    hook.sa_sigaction = note_crash;
    hook.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE}) {
        // A handler of the program's own, or of a sanitizer's, stays.
        if (struct sigaction before{};
            ::sigaction(signal, nullptr, &before) == 0 && before.sa_handler == SIG_DFL) {
            ::sigaction(signal, &hook, nullptr);
        }
    }
    return std::atexit(note_exit) == 0;
}

} // namespace

void watch_ending(Call& call, Chain next) {
    [[maybe_unused]] static const bool installed = install_ending_hooks();
    next(call);
}

} // namespace cllab::probe
