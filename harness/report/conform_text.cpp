#include "report/conform_text.hpp"

#include "conform/c_source.hpp"
#include "report/junit.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace cllab::report {
namespace {

using conform::Case;
using conform::Kind;
using conform::Result;

using StatusCounts = std::array<std::size_t, std::size(conform::status_names)>;

std::string counts_row(std::string_view title, const StatusCounts& counts) {
    std::string row = fmt::format("  {:34}", title);
    for (std::size_t i = 0; i < counts.size(); ++i) {
        row += fmt::format("{:>{}}", counts[i] == 0 ? "." : std::to_string(counts[i]),
                           conform::status_names[i].size() + 2);
    }
    return row + "\n";
}

/// Checks by their topic; valid calls and error paths as a row each.
std::string counts_table(const ConformReport& report, Style style) {
    std::vector<std::pair<std::string, StatusCounts>> rows;
    StatusCounts total{};
    for (const Case& test : report.catalogue.cases) {
        if (const Result* result = report.run.find(test.id)) {
            const std::string title = test.kind == Kind::call        ? "Valid calls"
                                      : test.kind == Kind::condition ? "Error paths"
                                                                     : test.topic;
            auto row = std::find_if(rows.begin(), rows.end(),
                                    [&](const auto& other) { return other.first == title; });
            row = row == rows.end() ? rows.insert(row, {title, {}}) : row;
            ++row->second[static_cast<int>(result->status)];
            ++total[static_cast<int>(result->status)];
        }
    }
    std::string text(36, ' ');
    for (const std::string_view name : conform::status_names) {
        text += fmt::format("  {}", name);
    }
    text += "\n";
    for (const auto& [title, counts] : rows) {
        text += counts_row(title, counts);
    }
    return rows.empty()
               ? ""
               : text +
                     style.paint(Colour::bold,
                                 counts_row(fmt::format("All, in {:.1f} s", report.run.seconds), total)) +
                     "\n";
}

std::string some_ids(const std::vector<const Case*>& cases) {
    constexpr std::size_t shown = 3;
    std::vector<std::string> ids;
    for (std::size_t i = 0; i < std::min(cases.size(), shown); ++i) {
        ids.push_back(cases[i]->id);
    }
    return join(ids, ", ") + (cases.size() > shown ? fmt::format(" and {} more", cases.size() - shown) : "");
}

/// Only a whole run can tell, and no baseline changes the answer.
std::string class_advice(const ConformReport& report, Style style) {
    std::vector<const Case*> broken;
    std::size_t others = 0;
    std::size_t fatal = 0;
    std::size_t accepted = 0;
    for (const Case& test : report.catalogue.cases) {
        const Result* result = report.run.find(test.id);
        if (result == nullptr && test.kind != Kind::measure) {
            return "";
        }
        if (result == nullptr || !result->deviates()) {
            continue;
        }
        if (test.essential()) {
            broken.push_back(&test);
        } else if (test.kind != Kind::condition || test.expected.front() == "CL_SUCCESS") {
            ++others;
        } else {
            fatal += result->status != conform::Status::failed ? 1 : 0;
            accepted += result->observed == "CL_SUCCESS" ? 1 : 0;
        }
    }
    const Result* build = report.run.find("clBuildProgram.valid");
    std::string text;
    if (build != nullptr && build->status == conform::Status::unsupported) {
        text = style.paint(Colour::red, "A class cannot use this device:") + " it has no compiler.\n";
    } else if (broken.empty()) {
        text = style.paint(Colour::green, "A class can use this device:") +
               " all that the labs rely on works.\n";
    } else {
        text = fmt::format("{} correct programs go wrong in\n  {}.\n",
                           style.paint(Colour::red, "A class should not rely on this device:"),
                           some_ids(broken));
    }
    if (others > 0) {
        text += fmt::format("Outside what a class needs, correct use goes wrong in {}.\n",
                            counted(others, "case"));
    }
    if (fatal + accepted > 0) {
        text +=
            fmt::format("Of the mistakes tried, {} crash or hang the driver, and {} pass without an error.\n",
                        fatal, accepted);
    }
    return text + "\n";
}

std::string health_text(const ConformReport& report) {
    std::string text;
    for (const Case& test : report.catalogue.cases) {
        if (const auto figure = report.run.health.find(test.id); figure != report.run.health.end()) {
            text += fmt::format("  {:36}{}{}\n", test.text,
                                figure->second.status == conform::Status::passed ? "" : "not measured: ",
                                printable(figure->second.observed));
        }
    }
    return text.empty() ? "" : "Health (no part of pass or fail)\n" + text + "\n";
}

std::string comparison_text(const ConformReport& report) {
    const conform::Verdict& verdict = report.verdict;
    std::string text;
    if (report.standard.baseline != nullptr) {
        text = fmt::format("Against the baseline {}: {} new, {} known, {} fixed.\n",
                           printable(report.standard.baseline->name), verdict.failing.size(),
                           verdict.excused.size(), verdict.fixed.size());
    } else if (report.standard.essential_only) {
        text = fmt::format(
            "No baseline is for this driver, so only what a class needs counts: {} failing, {} left aside.\n",
            verdict.failing.size(), verdict.excused.size());
    }
    text += verdict.fixed.empty() ? "" : fmt::format("Fixed: {}.\n", some_ids(verdict.fixed));
    text += verdict.lost.empty()
                ? ""
                : fmt::format("Passed before, and not run now: {}.\n", some_ids(verdict.lost));
    std::vector<const Case*> unsteady;
    for (const Case& test : report.catalogue.cases) {
        if (const Result* result = report.run.find(test.id);
            result != nullptr && !result->deviates() && !result->detail.empty()) {
            unsteady.push_back(&test);
        }
    }
    text += unsteady.empty()
                ? ""
                : fmt::format("Went wrong after other cases, but not alone: {}.\n", some_ids(unsteady));
    return text.empty() ? "" : text + "\n";
}

std::string failure_details(const ConformReport& report, const Case& test) {
    const Result& result = *report.run.find(test.id);
    std::string text =
        fmt::format("    expected: {}\n    observed: {}\n", conform::expectation(test), result.observed);
    if (const Result* before =
            report.standard.baseline == nullptr ? nullptr : report.standard.baseline->find(test.id)) {
        text +=
            fmt::format("    baseline: {} ({})\n", conform::status_name(before->status), before->observed);
    }
    for (const std::string_view line : lines_of(result.detail)) {
        text += fmt::format("    printed:  {}\n", line);
    }
    return printable(text + fmt::format("    see:      {}\n    rerun:    cllab conform --filter {}{}\n",
                                        test.link, test.id, report.device_flag));
}

std::string failures_text(const ConformReport& report, std::size_t most, Style style) {
    const std::vector<const Case*>& failing = report.verdict.failing;
    std::string text;
    for (std::size_t i = 0; i < std::min(most, failing.size()); ++i) {
        const Case& test = *failing[i];
        text += fmt::format("{} {}{}\n{}",
                            style.paint(Colour::red, conform::status_name(report.run.find(test.id)->status)),
                            style.paint(Colour::bold, test.id),
                            test.kind == Kind::check ? "" : ": " + test.text, failure_details(report, test));
    }
    if (failing.size() > most) {
        text +=
            fmt::format("\n{} more, none more serious: --all prints them, and --format html makes a page.",
                        failing.size() - most);
    }
    return failing.empty()
               ? ""
               : text + "\n'cllab conform repro ID' writes a case as a C file for the driver's maker.\n";
}

/// Someone who asked for a few cases wants to know why they did not run.
std::string nothing_judged_text(const ConformReport& report) {
    std::string text;
    for (const auto& [id, result] : report.run.results) {
        text += printable(fmt::format("{}: {}\n", id, result.carried ? result.detail : result.observed));
    }
    return text + "No case was judged.\n";
}

} // namespace

std::string driver_title(const launch::Device& device) {
    return fmt::format("{}, driver {}: {}", device.platform.name, device.driver_version, device.name);
}

std::string conform_text(const ConformReport& report, std::size_t most_failures, Style style) {
    std::string text =
        fmt::format("{}\n{}\n\n", style.paint(Colour::bold, printable(driver_title(report.run.device))),
                    not_certification);
    text += class_advice(report, style) + counts_table(report, style) + health_text(report) +
            comparison_text(report);
    text += report.verdict.judged == 0 ? nothing_judged_text(report)
                                       : failures_text(report, most_failures, style);
    return std::string(trim(text)) + "\n";
}

std::string conform_junit(const ConformReport& report) {
    using Outcome = JunitCase::Result;
    std::vector<JunitSuite> suites;
    for (const Case& test : report.catalogue.cases) {
        const Result* result = report.run.find(test.id);
        if (result == nullptr) {
            continue;
        }
        if (suites.empty() || suites.back().name != test.topic) {
            suites.push_back({test.topic});
        }
        JunitCase& added =
            suites.back().cases.emplace_back(JunitCase{test.id, Outcome::skipped, result->observed});
        if (result->status == conform::Status::passed) {
            added.result = Outcome::passed;
        } else if (std::count(report.verdict.failing.begin(), report.verdict.failing.end(), &test) > 0) {
            added.result = Outcome::failure;
            added.output = failure_details(report, test);
        } else if (result->deviates()) {
            added.message = "a deviation that does not count: " + result->observed;
        }
    }
    return junit_text(suites);
}

} // namespace cllab::report
