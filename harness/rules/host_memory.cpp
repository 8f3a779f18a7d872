// What the probe saw happen to the host's side of a transfer.
#include "rules/analysis.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cllab::rules {
namespace {

using trace::NoteKind;

constexpr Entry host_memory_entries[] = {
    {"used-before-finish",
     "The program used the result of a read or a map before it knew that it had arrived.",
     "With CL_FALSE the call only queues the transfer. clFlush does not wait for it, and neither does a "
     "sleep, or a wait on another queue.",
     "Pass CL_TRUE, or call clFinish, or clWaitForEvents with the transfer's event, before using the data."},
    {"host-memory-reused",
     "The host memory of a transfer was changed or freed before the transfer was complete.",
     "A write with CL_FALSE takes the data when it runs, not when it is called. Its source was a local "
     "variable or a temporary, or a loop filled it again.",
     "Pass CL_TRUE, or keep the memory alive and unchanged until clFinish or clWaitForEvents has returned."},
    {"host-array-too-small",
     "A call reads or writes more host memory than the array that it was given holds.",
     "The size is that of a larger array, the array was sized in elements where bytes were meant, a vector "
     "was reserved and not resized, or the pointer is the address of a pointer or of a vector.",
     "Compute the size from the array itself: its element count times the size of one element."},
};

/// The probe watches far fewer at a time.
constexpr std::size_t most_remembered_calls = 4096;

class HostMemory : public Rule {
public:
    using Rule::Rule;

    void on_call(const Call& call) override {
        // A note that is written inside a call comes before that call.
        if (const auto overrun = overruns_.extract(call.index)) {
            report_overrun(call, overrun.mapped());
        }
        for (auto change = changes_.extract(call.index); change; change = changes_.extract(call.index)) {
            report_change(call, change.mapped());
        }
        if (call.info().is_enqueue() && call.args[2] == CL_FALSE &&
            call.info().params()[2].name.starts_with("blocking")) {
            if (transfers_.size() == most_remembered_calls) {
                transfers_.erase(transfers_.begin());
            }
            transfers_[call.index] = site_of(call);
        }
    }

    void on_note(const trace::Note& note) override {
        if (note.kind == NoteKind::host_overrun) {
            overruns_.emplace(note.call, note);
        } else if (note.kind == NoteKind::host_changed ||
                   (note.kind == NoteKind::host_freed && note.address != 0)) {
            changes_.emplace(note.address, note);
        } else if (note.kind == NoteKind::host_used || note.kind == NoteKind::host_freed) {
            report_sighting(note);
        }
    }

private:
    static std::string_view transfer_noun(const Site& transfer) {
        return transfer.function == Fn::clEnqueueMapBuffer     ? "map"
               : transfer.function == Fn::clEnqueueWriteBuffer ? "write"
                                                               : "read";
    }

    static Draft reuse(const Site& transfer, std::string_view what) {
        const std::string_view noun = transfer_noun(transfer);
        return {.rule = "host-memory-reused",
                .message =
                    fmt::format("the host memory of this non-blocking {0} was {1} before the {0} was known "
                                "to be complete",
                                noun, what),
                .help = fmt::format(
                    "pass CL_TRUE for blocking_{}, or leave the memory alone until after clFinish "
                    "or clWaitForEvents",
                    noun),
                .undefined = true};
    }

    static Draft early_use(const Site& transfer) {
        const std::string_view noun = transfer_noun(transfer);
        return {.rule = "used-before-finish",
                .message =
                    fmt::format("the host array was used while this non-blocking {} was still pending", noun),
                .help = fmt::format(
                    "pass CL_TRUE for blocking_{}, or call clFinish or clWaitForEvents before using "
                    "the result",
                    noun)};
    }

    void report_sighting(const trace::Note& note) {
        const auto transfer = transfers_.find(note.call);
        if (transfer == transfers_.end()) {
            return;
        }
        const bool freed = note.kind == NoteKind::host_freed;
        const FindingId id = analysis.report(transfer->second, freed ? reuse(transfer->second, "freed")
                                                                     : early_use(transfer->second));
        if (const Place place = places.of(note.addresses); place.where.line != 0) {
            analysis.fold(id, place.where,
                          freed ? "it is freed here" : "it is used here, and nothing has waited yet");
        }
    }

    void report_change(const Call& later, const trace::Note& note) {
        if (const auto transfer = transfers_.find(note.call); transfer != transfers_.end()) {
            Draft draft =
                reuse(transfer->second,
                      note.kind == NoteKind::host_freed ? "freed, or went out of scope," : "changed");
            draft.remarks.push_back(
                {site_of(later), fmt::format("that happened before this {}", later.info().name)});
            analysis.report(transfer->second, std::move(draft));
        }
    }

    void report_overrun(const Call& call, const trace::Note& note) {
        const int position = call.info().index_of(note.text);
        // A call that is refused touches nothing, and one that is explained needs no second cause.
        if (position < 0 || (call.returned && !call.succeeded()) || analysis.explanation()) {
            return;
        }
        const std::string_view verb = call.info().params()[position].output ? "writes" : "reads";
        const std::string room = note.value == 0
                                     ? "which is freed, out of scope or no memory of the program's"
                                     : "where the host allocation holds only " + counted(note.value, "byte");
        analysis.reject(call, {.rule = "host-array-too-small",
                               .message = fmt::format("it {} {} at '{}', {}", verb,
                                                      counted(note.address, "byte"), note.text, room),
                               .help = "make the host array large enough, or pass the size that it has",
                               .undefined = true});
    }

    std::map<std::uint64_t, Site> transfers_;
    std::map<std::uint64_t, trace::Note> overruns_;
    std::multimap<std::uint64_t, trace::Note> changes_; ///< by the call at which they were found
};

} // namespace

Family host_memory_family() {
    return family_of<HostMemory>(host_memory_entries);
}

} // namespace cllab::rules
