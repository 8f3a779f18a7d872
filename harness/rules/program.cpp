#include "rules/program.hpp"

#include "launch/probed_run.hpp"
#include "rules/analyse.hpp"
#include "rules/catalogue.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace cllab::rules {
namespace {

constexpr Entry program_entries[] = {
    {"compile-error", "The host compiler refused the program.",
     "A mistake in the C or C++ source, or a program that needs further files, flags or libraries.",
     "Fix the compiler's first error. Build a larger program yourself, with -g, and run the result."},
};
const Supplement program_supplement(program_entries);

/// A process that a script started has no outcome here but what its own trace tells.
launch::Outcome own_outcome(trace::Reader& reader, launch::Outcome whole, bool is_last) {
    std::optional<int> signal;
    bool exited = false;
    reader.read([](const trace::Call& /*call*/) {},
                [&](const trace::Note& note) {
                    exited = exited || note.kind == trace::NoteKind::exit;
                    if (note.kind == trace::NoteKind::crash) {
                        signal = static_cast<int>(note.value);
                    }
                });
    if (signal) {
        return {launch::Ending::signalled, *signal};
    }
    return is_last || !exited ? std::move(whole) : launch::Outcome{};
}

void merge_finding(std::vector<Finding>& findings, Finding finding) {
    const auto same = std::ranges::find_if(findings, [&](const Finding& other) {
        return other.rule == finding.rule && other.where == finding.where && other.message == finding.message;
    });
    if (same == findings.end()) {
        findings.push_back(std::move(finding));
    } else {
        same->count += finding.count;
    }
}

} // namespace

Judged analyse_processes(const fs::path& directory, const launch::Outcome& outcome,
                         const launch::Limits& limits) {
    Judged judged;
    launch::Symbols symbols;
    const std::vector<fs::path> traces = launch::traces_in(directory);
    for (const fs::path& path : traces) {
        trace::Reader reader(path.string());
        const bool is_plain = traces.size() == 1 && outcome.succeeded();
        const launch::Outcome own = is_plain ? outcome : own_outcome(reader, outcome, path == traces.back());
        for (Finding& finding : analyse({reader, symbols, own, limits})) {
            merge_finding(judged.findings, std::move(finding));
        }
        judged.calls += reader.call_count();
        judged.damage = judged.damage.empty() ? reader.damage() : judged.damage;
    }
    std::stable_partition(judged.findings.begin(), judged.findings.end(), std::mem_fn(&Finding::fails));
    return judged;
}

Finding compile_error(const fs::path& source, std::string_view compiler_output) {
    Finding finding{.rule = "compile-error",
                    .message = "the program does not compile",
                    .where = {source.string()},
                    .detail = shortened(trim(compiler_output), 6000)};
    for (const std::string_view line : lines_of(compiler_output)) {
        const std::size_t marker = std::min(line.find(": error: "), line.find(": fatal error: "));
        const std::vector<std::string_view> parts = split(line.substr(0, marker), ":");
        if (marker != std::string_view::npos && parts.size() == 3) {
            finding.where = {std::string(parts[0]), static_cast<int>(parse_integer(parts[1]).value_or(0)),
                             static_cast<int>(parse_integer(parts[2]).value_or(0))};
            finding.message += line.substr(line.find("error: ", marker) + sizeof "error" - 1);
            break;
        }
    }
    return finding;
}

} // namespace cllab::rules
