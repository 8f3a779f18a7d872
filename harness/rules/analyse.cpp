#include "rules/analyse.hpp"

#include "rules/analysis.hpp"

namespace cllab::rules {

std::vector<Finding> analyse(const Run& run) {
    Analysis analysis(run);
    const std::unique_ptr<Rule> rules[] = {
#define CLLAB_FAMILY(name) name##_family().start(analysis),
#include "rules/families.def"
    };
    run.trace.read(
        [&](const Call& call) {
            analysis.begin_call(call);
            for (const auto& rule : rules) {
                rule->on_call(call);
            }
            analysis.model.apply(call);
            analysis.order.apply(analysis.model, call);
            for (const auto& rule : rules) {
                rule->after_call(call);
            }
            analysis.order.settle();
        },
        [&](const trace::Note& note) {
            analysis.model.apply(note);
            analysis.order.apply(analysis.model, note);
            for (const auto& rule : rules) {
                rule->on_note(note);
            }
        });
    for (const auto& rule : rules) {
        rule->on_end();
    }
    std::vector<Finding> findings;
    for (const bool failing : {true, false}) {
        for (const Reported& reported : analysis.reported()) {
            if (reported.finding.fails() == failing) {
                findings.push_back(reported.finding);
            }
        }
    }
    return findings;
}

} // namespace cllab::rules
