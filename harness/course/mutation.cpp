#include "course/mutation.hpp"

#include "course/check.hpp"
#include "course/recording.hpp"
#include "course/toml_table.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cllab::course {
namespace {

/// It quotes the solution, so it has a name that keeps it out of a student's kit.
constexpr std::string_view equivalents_file = "solution.mutants.toml";

const TaskVerdict& verdict_of_task(const LabVerdict& verdict, const std::string& id) {
    const auto found = std::find_if(verdict.tasks.begin(), verdict.tasks.end(),
                                    [&](const TaskVerdict& task) { return task.id == id; });
    if (found == verdict.tasks.end()) {
        throw Error(fmt::format("{} has a TODO({}), but no such task", verdict.id, id));
    }
    return *found;
}

std::string first_loss(const LabVerdict& verdict) {
    for (const TaskVerdict& task : verdict.tasks) {
        if (task.status == Status::failed) {
            return fmt::format("{} fails: {} [{}]", task.id, task.findings[0].message, task.findings[0].rule);
        }
    }
    return "";
}

} // namespace

Mutation::Mutation(const Lab& lab, CheckOptions options)
    : lab_(lab), options_(std::move(options)), solution_(solution_answers(lab)) {
    std::string output;
    CheckOptions listening = options_;
    listening.on_plain_run = [&](const LabVerdict&, const Recording& plain) {
        output = plain.outcome.output;
    };
    if (const LabVerdict verdict = check_lab(lab, solution_, listening); verdict.status() != Status::passed) {
        throw Error(fmt::format("the solution of {} must pass before it is mutated; {}", lab.id,
                                first_loss(verdict)));
    }
    mutants_ = derive_mutants(solution_, output);
    read_equivalents();
}

void Mutation::read_equivalents() {
    const fs::path file = lab_.directory() / equivalents_file;
    if (!fs::exists(file)) {
        return;
    }
    std::vector<std::string> names(mutants_.size());
    std::transform(mutants_.begin(), mutants_.end(), names.begin(),
                   [](const Mutant& mutant) { return mutant.name; });
    const Toml root = Toml::load(file, 1);
    root.allow_only({"format", "equivalent"});
    for (const Toml& entry : root.items("equivalent")) {
        entry.allow_only({"mutants", "reason"});
        for (const Toml& name : entry.items("mutants")) {
            if (std::find(names.begin(), names.end(), name.text()) == names.end()) {
                name.fail(
                    fmt::format("there is no mutant '{}'{}", name.text(), did_you_mean(name.text(), names)));
            }
            equivalents_[name.text()] = entry.at("reason").text();
        }
    }
}

LabVerdict Mutation::verdict_on(const Mutant& mutant) const {
    Answers answers = solution_;
    answers.files[mutant.file] = mutant.text;
    // A task that fails the plain run stays failed, so the other runs can be spared.
    std::optional<LabVerdict> early;
    CheckOptions options = options_;
    options.on_plain_run = [&](const LabVerdict& so_far, const Recording&) {
        if (verdict_of_task(so_far, mutant.task).status == Status::failed) {
            early = so_far;
            throw Cancelled();
        }
    };
    try {
        return check_lab(lab_, answers, options);
    } catch (const Cancelled&) {
        if (!early) {
            throw;
        }
        return *early;
    }
}

MutantResult Mutation::judge(const Mutant& mutant) const {
    using Fate = MutantResult::Fate;
    const LabVerdict verdict = verdict_on(mutant);
    const TaskVerdict& task = verdict_of_task(verdict, mutant.task);
    const auto listed = equivalents_.find(mutant.name);
    if (task.status == Status::unsupported ||
        (!task.findings.empty() && task.findings[0].rule == "compile-error")) {
        return {Fate::invalid, first_loss(verdict)};
    }
    if (verdict.status() == Status::passed) {
        return listed == equivalents_.end() ? MutantResult{Fate::survived}
                                            : MutantResult{Fate::equivalent, listed->second};
    }
    if (listed != equivalents_.end()) {
        return {Fate::wrongly_listed, first_loss(verdict)};
    }
    return {task.status == Status::passed ? Fate::wrong_task : Fate::caught, first_loss(verdict)};
}

} // namespace cllab::course
