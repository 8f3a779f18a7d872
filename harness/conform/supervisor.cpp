#include "conform/supervisor.hpp"

#include "support/parallel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <set>
#include <utility>

namespace cllab::conform {
namespace {

using Cases = std::vector<const Case*>;

/// The cases that run alone are those that tend to hang, so they wait side by side and cost no processor.
constexpr unsigned waiting_jobs = 4;

/// A process pays once for each program that it builds, so whole groups are dealt out in turn. It also pays
/// once, and far more, for loading the driver's linker, so the first lane has all that link.
std::vector<Cases> deal_lanes(const Cases& cases, std::size_t count) {
    std::vector<Cases> lanes(1 + count);
    std::map<std::string, std::size_t> lane_of;
    for (const Case* test : cases) {
        const auto group =
            lane_of.emplace(test->id.substr(0, test->id.find('.')), 1 + lane_of.size() % count).first;
        lanes[test->links ? 0 : group->second].push_back(test);
    }
    return lanes;
}

class Supervisor {
public:
    explicit Supervisor(const Settings& settings) : settings_(settings) {}

    void run_all(const Cases& cases) {
        Cases shared;
        Cases alone;
        Cases known_crashes;
        Cases measures;
        for (const Case* test : cases) {
            if (carry_known_hang(*test)) {
                continue;
            }
            ++total_;
            if (test->kind == Kind::measure && !test->links) {
                measures.push_back(test);
            } else if (test->alone) {
                alone.push_back(test);
            } else {
                (crashed_before(test->id) || crashed_before(test->control) ? known_crashes : shared)
                    .push_back(test);
            }
        }
        std::vector<Cases> lanes = deal_lanes(shared, settings_.jobs == 1 ? 1 : settings_.jobs + 1);
        // Kept apart, they take no process down that has already built its programs.
        for (Cases& lane : deal_lanes(known_crashes, known_crashes.size())) {
            lanes.push_back(std::move(lane));
        }
        parallel_for(2, 2, [&](std::size_t half) {
            if (half == 0) {
                parallel_for(lanes.size(), settings_.jobs, [&](std::size_t i) { run_lane(lanes[i]); });
                confirm_suspects();
            } else {
                parallel_for(alone.size(), settings_.jobs == 1 ? 1 : waiting_jobs,
                             [&](std::size_t i) { run_lane({alone[i]}); });
            }
        });
        // Last, so that nothing else of the suite's is running.
        run_lane(measures);
    }

    /// A condition proves nothing unless the call that it starts from works.
    Result result_of(const Case& test) const {
        if (is_moot(test)) {
            return {test.id, Status::unsupported,
                    fmt::format("not judged, because {} does not pass", test.control)};
        }
        return results_.at(test.id);
    }

private:
    bool carry_known_hang(const Case& test) {
        const Result* before = settings_.baseline == nullptr ? nullptr : settings_.baseline->find(test.id);
        if (before == nullptr || before->status != Status::timeout || settings_.retry_hangs) {
            return false;
        }
        results_[test.id] = {test.id, Status::timeout, before->observed, "not run again; --retry-hangs does",
                             true};
        return true;
    }

    bool crashed_before(const std::string& id) const {
        const Result* before = settings_.baseline == nullptr ? nullptr : settings_.baseline->find(id);
        return before != nullptr && before->status == Status::crashed;
    }

    bool is_moot(const Case& test) const {
        const auto control = results_.find(test.control);
        return control != results_.end() && control->second.deviates();
    }

    void run_lane(Cases waiting) {
        while (!waiting.empty()) {
            const std::vector<Result> results = run_batch(waiting, settings_.batch, [&] { advance(); });
            const std::scoped_lock lock(mutex_);
            for (std::size_t i = 0; i < results.size(); ++i) {
                record(*waiting[i], results[i], i == 0);
            }
            waiting.erase(waiting.begin(), waiting.begin() + static_cast<std::ptrdiff_t>(results.size()));
            drop_moot(waiting);
        }
    }

    /// They would each cost a process, or a timeout, for nothing.
    void drop_moot(Cases& waiting) {
        const auto moot = [&](const Case* test) { return is_moot(*test); };
        std::copy_if(waiting.begin(), waiting.end(), std::back_inserter(dropped_), moot);
        total_ -= std::erase_if(waiting, moot);
    }

    void record(const Case& test, const Result& result, bool in_fresh_process) {
        results_[test.id] = result;
        const bool known = settings_.baseline != nullptr && is_known(result, test, *settings_.baseline);
        if (result.deviates() && !in_fresh_process && !known && test.kind != Kind::measure) {
            (test.kind == Kind::call ? suspect_calls_ : suspects_).push_back(&test);
        }
    }

    /// The valid calls go first: the conditions of one that is cleared still have to run.
    void confirm_suspects() {
        confirm(std::exchange(suspect_calls_, {}));
        run_lane(missing_conditions());
        confirm(std::exchange(suspects_, {}));
    }

    Cases missing_conditions() {
        const std::scoped_lock lock(mutex_);
        std::erase_if(dropped_, [&](const Case* test) { return is_moot(*test); });
        total_ += dropped_.size();
        return std::exchange(dropped_, {});
    }

    void confirm(Cases suspects) {
        {
            const std::scoped_lock lock(mutex_);
            std::erase_if(suspects, [&](const Case* test) { return is_moot(*test); });
            total_ += suspects.size();
        }
        parallel_for(suspects.size(), settings_.jobs, [&](std::size_t i) {
            Result again = run_batch({&suspects[i], 1}, settings_.batch, [&] { advance(); }).front();
            const std::scoped_lock lock(mutex_);
            Result& first = results_.at(again.id);
            if (!again.deviates()) {
                again.detail = fmt::format("only after other cases: {}", first.observed);
            }
            first = std::move(again);
        });
    }

    void advance() {
        const std::scoped_lock lock(mutex_);
        ++done_;
        if (settings_.on_progress) {
            settings_.on_progress(done_, total_);
        }
    }

    const Settings& settings_;
    std::mutex mutex_;
    std::map<std::string, Result> results_;
    Cases suspect_calls_;
    Cases suspects_;
    Cases dropped_;
    std::size_t done_ = 0;
    std::size_t total_ = 0;
};

Cases with_controls(const Catalogue& catalogue, const Cases& selected) {
    std::set<std::string_view> wanted;
    for (const Case* test : selected) {
        wanted.insert({test->id, test->control});
    }
    Cases cases;
    for (const Case& test : catalogue.cases) {
        if (wanted.contains(test.id)) {
            cases.push_back(&test);
        }
    }
    return cases;
}

} // namespace

Run run_suite(const Catalogue& catalogue, const Cases& selected, const Settings& settings) {
    const auto start = std::chrono::steady_clock::now();
    const Cases cases = with_controls(catalogue, selected);
    Supervisor supervisor(settings);
    supervisor.run_all(cases);

    Run run{.device = settings.batch.device};
    const std::set<const Case*> asked(selected.begin(), selected.end());
    for (const Case* test : cases) {
        if (Result result = supervisor.result_of(*test); asked.contains(test) || result.deviates()) {
            (test->kind == Kind::measure ? run.health : run.results)[test->id] = std::move(result);
        }
    }
    run.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return run;
}

} // namespace cllab::conform
