#include "course/kernel_check.hpp"

#include "course/evidence.hpp"
#include "course/inputs.hpp"
#include "course/reference.hpp"
#include "course/starter.hpp"
#include "launch/oclgrind.hpp"
#include "rules/catalogue.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cllab::course {
namespace {

constexpr rules::Entry kernel_check_entries[] = {
    {"kernel-counts",
     "A kernel does more, or less, of something than its task allows. Oclgrind did the counting.",
     "It loads from global memory what its work-group could share in local memory, or makes an atomic "
     "operation "
     "on global memory for every value. The results may well be right.",
     "The message has the count and the limit. The lab's README.md explains the method that meets it."},
};
const rules::Supplement kernel_check_supplement(kernel_check_entries);

using launch::LaunchCounts;

struct Counter {
    const char* name;
    std::uint64_t LaunchCounts::*member;
    std::uint64_t unit = 1;
};

/// Global accesses count by their bytes, so that a vector is no cheaper than its elements.
constexpr Counter kernel_counters[] = {
    {"global_loads", &LaunchCounts::loaded_bytes, 4}, {"global_stores", &LaunchCounts::stored_bytes, 4},
    {"local_stores", &LaunchCounts::local_stores},    {"global_atomics", &LaunchCounts::global_atomics},
    {"local_atomics", &LaunchCounts::local_atomics},  {"barriers", &LaunchCounts::barriers},
};

Evidence run_evidence(const std::string& want, const std::string& that, const std::string& otherwise = "") {
    return {.want = parse_message(want),
            .returns = {CL_SUCCESS},
            .requirements = {{parse_expression(that),
                              otherwise.empty() ? Expression{} : parse_message(otherwise)}},
            .under = {std::string(plain_run)}};
}

void set_error(TaskVerdict& verdict, std::string reason) {
    verdict.status = Status::error;
    verdict.reason = std::move(reason);
}

/// The one run under Oclgrind, and what it shows of each task.
class Simulation {
public:
    Simulation(const Lab& lab, const Answers& answers, const CheckOptions& options, Stage& stage)
        : lab_(lab), answers_(answers), inputs_(small_inputs(lab)), golden_(small_expected_results(lab)),
          run_(stage.run({.inputs = &inputs_, .simulated = true})), findings_(run_.findings({}, false)),
          counts_(launch::instruction_counts(run_.outcome.output)), scope_{&lab,     &inputs_,
                                                                           &golden_, &options.target().device,
                                                                           &run_,    run_.folder()} {}

    void judge(const Task& task, TaskVerdict& verdict) const {
        const std::vector<rules::Finding> faults = faults_of(task);
        const auto limit = std::ranges::find_if_not(faults, &rules::Finding::fails);
        if (std::ranges::any_of(faults, &rules::Finding::fails)) {
            // They go first: a wrong result or a crash on the device follows from them.
            verdict.findings.insert(verdict.findings.begin(), faults.begin(), faults.end());
            verdict.status = Status::failed;
            verdict.reason.clear();
        } else if (verdict.status != Status::passed) {
            return;
        } else if (limit != faults.end()) {
            set_error(verdict, limit->message);
        } else if (std::optional<rules::Finding> finding = shortfall_of(task)) {
            fall_short(std::move(*finding), verdict);
        }
    }

private:
    bool is_launched(const KernelCheck& kernel) const {
        return std::ranges::count(counts_, kernel.name, &LaunchCounts::kernel) > 0;
    }

    /// The stage holds each answer under its own name and its solution's. This gives the one that was judged.
    void name_as_judged(rules::Location& where) const {
        const fs::path path = where.file;
        for (const std::string& answer : lab_.answers) {
            if (answer != "main.cpp" &&
                (path.filename() == answer || path.filename() == solution_name(answer))) {
                where.file = is_solution_name(answers_.program) ? solution_name(answer) : answer;
            }
        }
    }

    std::vector<rules::Finding> faults_of(const Task& task) const {
        std::vector<rules::Finding> faults;
        for (rules::Finding finding : findings_) {
            if (std::ranges::count(task.kernels, finding.kernel, &KernelCheck::name) == 0 ||
                !finding.rule.starts_with("kernel-")) {
                continue;
            }
            name_as_judged(finding.where);
            for (rules::Related& related : finding.related) {
                name_as_judged(related.where);
            }
            // Its number is that of a call in this run, which no report shows.
            finding.call.reset();
            finding.related.push_back({{}, small_inputs_note()});
            faults.push_back(std::move(finding));
        }
        return faults;
    }

    std::string small_inputs_note() const {
        std::vector<std::string> sizes;
        for (const InputSpec& spec : lab_.inputs) {
            if (spec.small) {
                sizes.push_back(spec.counts.empty() ? fmt::format("{} = {}", spec.name, *spec.small)
                                                    : fmt::format("{}[{}]", spec.name, *spec.small));
            }
        }
        return "this happens under Oclgrind" + (sizes.empty() ? "" : ", with " + join(sizes, ", "));
    }

    std::optional<rules::Finding> count_shortfall(const KernelCheck& kernel) const {
        Scope scope = scope_;
        for (const Counter& counter : kernel_counters) {
            std::uint64_t total = 0;
            for (const LaunchCounts& counts : counts_) {
                total += counts.kernel == kernel.name ? counts.*counter.member : 0;
            }
            const std::uint64_t units = (total + counter.unit - 1) / counter.unit;
            scope.variables.emplace_back(counter.name, Value::of(static_cast<std::int64_t>(units)));
        }
        for (const Requirement& requirement : kernel.requirements) {
            if (!evaluate(requirement.that, scope).truth()) {
                return rules::Finding{.rule = "kernel-counts",
                                      .message = fmt::format("the kernel '{}' gives the right result, but {}",
                                                             kernel.name,
                                                             evaluate(requirement.otherwise, scope).text),
                                      .kernel = kernel.name};
            }
        }
        return std::nullopt;
    }

    rules::Finding never_launched(const KernelCheck& kernel) const {
        rules::Finding finding{.rule = "task-mismatch",
                               .message = fmt::format("the kernel '{}' is never launched", kernel.name),
                               .help = "Oclgrind compiles OpenCL C 1.2, without any vendor's extensions"};
        // A failed build's log says why.
        for (const rules::Finding& other : findings_) {
            finding.detail = finding.detail.empty() && other.fails() ? other.detail : finding.detail;
        }
        return finding;
    }

    std::optional<rules::Finding> shortfall_of(const Task& task) const {
        for (const KernelCheck& kernel : task.kernels) {
            if (!is_launched(kernel)) {
                return never_launched(kernel);
            }
        }
        std::optional<rules::Finding> finding = check_results(task, scope_);
        for (const KernelCheck& kernel : task.kernels) {
            finding = finding ? finding : count_shortfall(kernel);
        }
        return finding;
    }

    /// What is missing from a run that was cut short proves nothing against this task.
    void fall_short(rules::Finding finding, TaskVerdict& verdict) const {
        const bool cut_short = run_.outcome.ending != launch::Ending::exited || !run_.damage.empty();
        const auto culprit = std::ranges::find_if(findings_, [](const rules::Finding& found) {
            return found.fails() && found.rule.starts_with("kernel-");
        });
        if (!cut_short || finding.rule == "kernel-counts") {
            finding.related.push_back({{}, small_inputs_note()});
            verdict.findings.insert(verdict.findings.begin(), std::move(finding));
            verdict.status = Status::failed;
        } else if (culprit != findings_.end()) {
            verdict.status = Status::blocked;
            verdict.reason =
                fmt::format("Oclgrind stops after the fault in the kernel '{}'", culprit->kernel);
        } else {
            set_error(verdict, "the kernel is not checked: under Oclgrind the program " +
                                   launch::describe(run_.outcome, run_.limits));
        }
    }

    const Lab& lab_;
    const Answers& answers_;
    DataSet inputs_;
    DataSet golden_;
    Recording run_;
    std::vector<rules::Finding> findings_;
    std::vector<LaunchCounts> counts_;
    Scope scope_;
};

} // namespace

bool has_kernel_checks(const Lab& lab) {
    return std::ranges::any_of(lab.tasks, [](const Task& task) { return !task.kernels.empty(); });
}

std::vector<std::string> count_names() {
    std::vector<std::string> names;
    for (const Counter& counter : kernel_counters) {
        names.emplace_back(counter.name);
    }
    return names;
}

std::vector<Evidence> kernel_evidence(const std::string& kernel, const std::vector<std::string>& reads,
                                      std::int64_t output, const std::string& result) {
    const auto some_launch = [&](const std::string& condition) {
        return fmt::format("any(run in launches: run.kernel.name == '{}' and {})", kernel, condition);
    };
    const std::string writes = fmt::format("run.after[{0}] != run.before[{0}]", output);
    std::vector<Evidence> evidence = {
        run_evidence(fmt::format("launch the kernel '{}'", kernel), some_launch("true")),
        run_evidence(fmt::format("compute anything in '{}': the kernel leaves its output as it was", kernel),
                     some_launch(writes))};
    for (const std::string& input : reads) {
        const std::string holds = fmt::format("any(held in run.before: matches(held, input.{}))", input);
        evidence.push_back(run_evidence(fmt::format("give the input '{}' to the kernel '{}'", input, kernel),
                                        some_launch(holds)));
    }
    if (!result.empty()) {
        const std::string right =
            fmt::format("{} and matches(run.after[{}], golden.{})", writes, output, result);
        evidence.push_back(run_evidence("", some_launch(right),
                                        fmt::format("the kernel '{}' computes wrong values", kernel)));
    }
    return evidence;
}

void check_kernels(const Lab& lab, const Answers& answers, const CheckOptions& options, Stage& stage,
                   std::vector<TaskVerdict>& tasks) {
    std::optional<Simulation> simulation;
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        if (lab.tasks[i].kernels.empty() || tasks[i].status == Status::unsupported) {
            continue;
        }
        if (!launch::find_oclgrind()) {
            set_error(
                tasks[i],
                "this task needs Oclgrind, which is not installed; as root, run: apt-get install oclgrind");
            continue;
        }
        if (!simulation) {
            simulation.emplace(lab, answers, options, stage);
        }
        simulation->judge(lab.tasks[i], tasks[i]);
    }
}

} // namespace cllab::course
