#include "course/evidence.hpp"

#include "opencl/constants.hpp"
#include "rules/catalogue.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cllab::course {
namespace {

constexpr rules::Entry evidence_entries[] = {
    {"task-not-done", "The program never made a call that the task asks for.",
     "The TODO is not filled in, its function is not called, or the call asks for something else than the "
     "task names.",
     "Read the task in the lab's README.md, or run 'cllab hint'."},
    {"task-mismatch", "The program made the call that the task asks for, but not as the task asks.",
     "An argument, a size or a flag is wrong, or what was printed is not what the driver answered.",
     "The message has the actual value and the expected one. Change the call at that line."},
    {"wrong-output", "Data on the device, or a result that the program saved, differs from the golden file.",
     "A size is in elements rather than bytes, arguments are in the wrong order, the launch is too small, or "
     "the kernel's arithmetic is wrong.",
     "Start from the first wrong index: 0 points at arguments or transfers, a later one at sizes."},
};
const rules::Supplement evidence_supplement(evidence_entries);

template <typename List, typename Item>
bool is_among(const List& list, const Item& item) {
    return std::find(list.begin(), list.end(), item) != list.end();
}

bool is_due(const Evidence& evidence, const Recording& run) {
    return std::any_of(evidence.under.begin(), evidence.under.end(), [&](const std::string& name) {
        return name == plain_run ? run.profiles.empty() : is_among(run.profiles, name);
    });
}

/// A call, or the whole run, that falls short; and how many of the demands it did meet.
struct NearMiss {
    rules::Finding finding;
    std::size_t reached = 0;
    std::optional<Mismatch> mismatch;
};

class EvidenceSearch {
public:
    EvidenceSearch(Scope scope, std::size_t tasks) : scope_(std::move(scope)), run_(*scope_.run) {
        found_.tasks.resize(tasks);
    }

    void search(std::size_t task, const Evidence& evidence) {
        task_ = task;
        met_.clear();
        scope_.call = nullptr;
        const Value items =
            evidence.each.present() ? evaluate(evidence.each, scope_) : Value::of_list({Value{}});
        std::optional<rules::Finding> shortfall;
        for (const Value& item : items.items) {
            scope_.variables.emplace_back("it", item);
            std::optional<rules::Finding> problem =
                evidence.functions.empty() ? search_run(evidence) : search_calls(evidence);
            scope_.variables.pop_back();
            if (!shortfall) {
                shortfall = std::move(problem);
            }
        }
        if (!evidence.name.empty()) {
            scope_.variables.emplace_back(evidence.name, Value::of_list(met_));
        }
        if (TaskEvidence& own = found_.tasks[task]; !own.shortfall && is_due(evidence, run_)) {
            own.shortfall = std::move(shortfall);
            own.also_plain = is_among(evidence.under, plain_run);
        }
    }

    RunEvidence finish() { return std::move(found_); }

private:
    std::string said(const Expression& message) { return evaluate(message, scope_).text; }

    rules::Finding not_done(const Evidence& evidence, const std::string& tally = "") {
        return {.rule = "task-not-done", .message = "the program does not " + said(evidence.want) + tally};
    }

    std::optional<NearMiss> first_unmet(const Evidence& evidence) {
        for (std::size_t i = 0; i < evidence.requirements.size(); ++i) {
            scope_.mismatch.reset();
            if (evaluate(evidence.requirements[i].that, scope_).truth()) {
                continue;
            }
            if (!evidence.requirements[i].otherwise.present()) {
                return NearMiss{not_done(evidence), i + 1};
            }
            const std::optional<Mismatch> mismatch = scope_.mismatch;
            NearMiss miss{{.rule = mismatch ? "wrong-output" : "task-mismatch",
                           .message = said(evidence.requirements[i].otherwise)},
                          i + 1};
            if (mismatch) {
                miss.finding.message +=
                    fmt::format(" (compared with '{}': {})", mismatch->name, mismatch->message);
                miss.mismatch = mismatch;
            }
            return miss;
        }
        return std::nullopt;
    }

    rules::Finding settle_for(const NearMiss& miss) {
        if (TaskEvidence& own = found_.tasks[task_]; !own.shortfall && !own.mismatch) {
            own.mismatch = miss.mismatch;
        }
        return miss.finding;
    }

    std::optional<rules::Finding> search_run(const Evidence& evidence) {
        const std::optional<NearMiss> miss = first_unmet(evidence);
        return miss ? std::optional(settle_for(*miss)) : std::nullopt;
    }

    std::optional<NearMiss> judge_call(const Evidence& evidence, const trace::Call& call) {
        if (call.returned && is_among(evidence.returns, call.code)) {
            return first_unmet(evidence);
        }
        const std::string gave = call.returned ? "gave " + opencl::error_name(call.code) : "never returned";
        return NearMiss{
            {.rule = "task-mismatch",
             .message = fmt::format("to {}, this {} must give {}, but it {}", said(evidence.want),
                                    call.info().name, opencl::error_name(evidence.returns[0]), gave)}};
    }

    bool selects(const Evidence& evidence, const trace::Call& call) {
        scope_.call = &call;
        return is_among(evidence.functions, call.function) && !run_.site_of(call).given &&
               (!evidence.where.present() || evaluate(evidence.where, scope_).truth());
    }

    std::optional<rules::Finding> search_calls(const Evidence& evidence) {
        std::optional<NearMiss> nearest;
        std::size_t met = 0;
        for (const trace::Call& call : run_.calls) {
            if (!selects(evidence, call)) {
                continue;
            }
            found_.tasks[task_].selected.insert(call.index);
            if (evidence.is_error_path() && is_among(evidence.returns, call.code)) {
                found_.intended_failures.insert(call.index);
            }
            std::optional<NearMiss> miss = judge_call(evidence, call);
            if (!miss) {
                accept(evidence, call, ++met);
            } else if (!nearest || miss->reached > nearest->reached) {
                miss->finding.call = call.index;
                nearest = std::move(miss);
            }
        }
        scope_.call = nullptr;
        if (met >= evidence.count) {
            return std::nullopt;
        }
        if (nearest) {
            return placed_at(settle_for(*nearest), run_.site_of(run_.calls[*nearest->finding.call]));
        }
        const std::string tally =
            met == 0 ? "" : fmt::format(" ({} of {} calls were seen)", met, evidence.count);
        return not_done(evidence, tally);
    }

    void accept(const Evidence& evidence, const trace::Call& call, std::size_t ordinal) {
        found_.tasks[task_].met.insert(call.index);
        met_.push_back(Value::of_call(&call));
        const bool known = std::any_of(found_.provoked.begin(), found_.provoked.end(),
                                       [&](const ProvokedError& error) { return error.call == call.index; });
        if (evidence.is_error_path() && call.code != CL_SUCCESS && ordinal == 1 && !known &&
            is_due(evidence, run_)) {
            found_.provoked.push_back({task_, call.index, evidence.stops});
        }
    }

    Scope scope_;
    const Recording& run_;
    RunEvidence found_;
    std::size_t task_ = 0;
    std::vector<Value> met_;
};

} // namespace

RunEvidence gather_evidence(const Lab& lab, Scope scope) {
    EvidenceSearch search(std::move(scope), lab.tasks.size());
    for (std::size_t task = 0; task < lab.tasks.size(); ++task) {
        for (const Evidence& evidence : lab.tasks[task].evidence) {
            search.search(task, evidence);
        }
    }
    return search.finish();
}

std::optional<rules::Finding> check_results(const Task& task, const Scope& scope) {
    for (const std::string& name : task.results) {
        const std::optional<std::string> saved = scope.run->result(name);
        if (!saved) {
            return rules::Finding{.rule = "task-not-done",
                                  .message = fmt::format("the program did not save the result '{}'", name)};
        }
        const Series& expected = scope.golden->at(name);
        std::optional<std::string> problem =
            explain_mismatch(*saved, expected, scope.lab->results.at(name).tolerance);
        if (!problem && saved->size() != expected.size_in_bytes()) {
            problem = fmt::format("it has {}, not {}", counted(saved->size(), "byte"),
                                  with_commas(expected.size_in_bytes()));
        }
        if (problem) {
            return rules::Finding{.rule = "wrong-output",
                                  .message = fmt::format("the result '{}' is wrong: {}", name, *problem)};
        }
    }
    return std::nullopt;
}

} // namespace cllab::course
