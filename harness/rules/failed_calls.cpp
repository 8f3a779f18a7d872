// Reports the failed calls that no other family explained, and decides for all of them whether the
// program recovered (a note), or stopped or carried on regardless (an error).
#include "rules/analysis.hpp"
#include "rules/decode.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace cllab::rules {
namespace {

constexpr Entry failed_call_entries[] = {
    {"call-failed", "A call returned an error code, and no rule of its own says why.",
     "An argument breaks a condition of the function, or the device ran out of a resource.",
     "Compare the arguments shown with the function's conditions; 'cllab explain CODE' describes the code."},
    {"build-failed", "The device's compiler or linker refused the program.",
     "A mistake in the kernel's source, a missing -D option, or a feature that the device lacks.",
     "Fix the first error in the log. Check the result of clBuildProgram, and print CL_PROGRAM_BUILD_LOG."},
};

/// What a call is for. A failure does no harm if another call achieves the same.
using Goal = std::pair<std::uint32_t, Word>;

/// The goals that were achieved, for one object or for the program as a whole.
struct Achieved {
    std::set<Goal> goals;
};

struct Failure {
    Goal goal;
    std::shared_ptr<Achieved> achieved;
    std::uint64_t time = 0;
    bool by_profile = false;
};

Goal goal_of(const Call& call) {
    const opencl::Function& function = call.info();
    constexpr std::uint32_t creation = 1000;
    if (function.creates != Kind::none) {
        return {creation, static_cast<Word>(function.creates)};
    }
    const Fn same = is_launch(call.function) ? Fn::clEnqueueNDRangeKernel : call.function;
    return {static_cast<std::uint32_t>(same), function.is_query() ? call.arg("param_name") : 0};
}

/// Clean-up, waiting and fetching a log are what a program does on its way out.
bool is_work(const Call& call) {
    return !call.info().is_release() && !call.info().is_query() && !call.info().is_retain() &&
           call.function != Fn::clFinish && call.function != Fn::clFlush &&
           call.function != Fn::clWaitForEvents && call.function != Fn::clEnqueueUnmapMemObject &&
           call.function != Fn::clSetUserEventStatus && call.function != Fn::clSVMFree &&
           call.function != Fn::clSetKernelArg;
}

bool is_shortage(cl_int code) {
    constexpr cl_int codes[] = {CL_DEVICE_NOT_FOUND,
                                CL_DEVICE_NOT_AVAILABLE,
                                CL_COMPILER_NOT_AVAILABLE,
                                CL_LINKER_NOT_AVAILABLE,
                                CL_DEVICE_PARTITION_FAILED,
                                CL_PLATFORM_NOT_FOUND_KHR,
                                CL_IMAGE_FORMAT_NOT_SUPPORTED,
                                CL_INVALID_QUEUE_PROPERTIES,
                                CL_INVALID_OPERATION,
                                CL_INVALID_BINARY,
                                CL_KERNEL_ARG_INFO_NOT_AVAILABLE};
    return std::ranges::count(codes, code) > 0;
}

class FailedCalls : public Rule {
public:
    using Rule::Rule;

    void on_call(const Call& call) override {
        if (call.succeeded()) {
            return note_success(call);
        }
        if (!call.returned || call.info().is_release()) {
            return explain(call);
        }
        if (analysis.meant_to_fail(call)) {
            last_injected_ = call.origin == trace::Origin::injected ? call.entered : last_injected_;
            return;
        }
        explain(call);
        if (const auto cause = analysis.explanation()) {
            note_debts(call, *cause);
            if (!analysis.is_consequence()) {
                failures_[*cause] = {goal_of(call), achieved_for(call), call.entered,
                                     call.origin == trace::Origin::profile};
                last_failure_ = cause;
            }
        }
    }

    void on_end() override {
        const bool ended_badly = !analysis.run.outcome.succeeded();
        analysis.stopped_at_failure = last_injected_ != 0 && (ended_badly || last_injected_ > last_work_);
        for (const auto& [id, failure] : failures_) {
            Reported& reported = analysis.reported()[id];
            const bool achieved = failure.achieved->goals.contains(failure.goal);
            const bool nothing_followed = failure.time > last_work_ && failure.time > last_injected_;
            const bool retried = retried_.contains(id);
            const bool stopped =
                nothing_followed && !retried &&
                (reported.unavailable ? ended_badly && last_failure_ == id : ended_badly || !achieved);
            if ((stopped || (reported.has_consequences && ended_badly)) && !analysis.stop_cause) {
                analysis.stopped_at_failure = true;
                analysis.stop_cause = id;
            }
            if (reported.undefined || reported.has_consequences ||
                reported.finding.severity == Severity::note) {
                continue;
            }
            if (stopped ? failure.by_profile && reported.unavailable : achieved || reported.unavailable) {
                reported.finding.severity = Severity::note;
                reported.finding.message +=
                    stopped ? "; the program stopped there" : "; the program recovered";
                reported.finding.help.clear();
            }
        }
    }

private:
    void explain(const Call& call) {
        if (analysis.explanation() || !call.returned) {
            return;
        }
        std::string log;
        for (const trace::Attachment& fact : call.attachments) {
            if (fact.slot == trace::Slot::fact && fact.key == CL_PROGRAM_BUILD_LOG && log.empty()) {
                log = shortened(trim(trace::text_of(fact.bytes)), 4000);
            }
        }
        if (!log.empty()) {
            return analysis.reject(
                call, {.rule = "build-failed", .help = "fix the first error in the log", .detail = log});
        }
        analysis.reject(call, {.rule = "call-failed",
                               .key = static_cast<std::uint32_t>(call.code),
                               .unavailable = is_shortage(call.code) || call.info().is_query(),
                               .detail = decoded(call, model, places)});
    }

    /// Transfers and launches are judged by their object; the rest by the program as a whole.
    std::shared_ptr<Achieved> achieved_for(const Call& call) {
        const ObjectRef& subject = model.find(call.info().is_enqueue() ? call.args[1] : 0);
        return subject ? std::shared_ptr<Achieved>(subject, &subject->part<Achieved>()) : achieved_;
    }

    void note_success(const Call& call) {
        last_work_ = is_work(call) && !analysis.is_consequence() ? call.entered : last_work_;
        const bool asks_size_only = call.has("param_value") && call.arg("param_value") == 0;
        if (call.info().is_release() || asks_size_only || analysis.is_consequence()) {
            return;
        }
        const Goal goal = goal_of(call);
        achieved_for(call)->goals.insert(goal);
        if (last_failure_ && failures_[*last_failure_].goal == goal && call.function != Fn::clSetKernelArg) {
            retried_.insert(*last_failure_);
        }
    }

    /// Records what the program now lacks, so that later trouble can be put down to this call.
    void note_debts(const Call& call, FindingId cause) {
        if (call.info().creates != Kind::none) {
            analysis.owed[call.info().creates] = cause;
        }
        for (const opencl::Param& param : call.info().params()) {
            if (param.output && param.object != Kind::none &&
                (call.arg(param.name) != 0 || !is_counted(param.object))) {
                analysis.owed[param.object] = cause;
            }
        }
        Object* program = call.has("options") ? model.object(call, "program") : nullptr;
        if (program != nullptr) {
            program->spoiled_by = cause;
        }
    }

    std::map<FindingId, Failure> failures_;
    std::set<FindingId> retried_;
    std::optional<FindingId> last_failure_;
    std::shared_ptr<Achieved> achieved_ = std::make_shared<Achieved>();
    std::uint64_t last_work_ = 0;
    std::uint64_t last_injected_ = 0;
};

} // namespace

Family failed_calls_family() {
    return family_of<FailedCalls>(failed_call_entries);
}

} // namespace cllab::rules
