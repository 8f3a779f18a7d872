#include "cli/command.hpp"
#include "conform/supervisor.hpp"
#include "report/conform_json.hpp"
#include "report/conform_matrix.hpp"
#include "report/conform_text.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unistd.h>

namespace cllab::cli {
namespace {

constexpr std::size_t failures_on_a_screen = 2;

bool same_driver(const launch::Device& a, const launch::Device& b) {
    return a.platform.name == b.platform.name && a.driver_version == b.driver_version;
}

/// From a folder, the baseline of this driver, if it has one; that of this very device for choice.
std::optional<conform::Run> find_baseline(const fs::path& path, const launch::Device& device) {
    if (!fs::is_directory(path)) {
        conform::Run baseline = report::read_conform_run(path);
        if (!same_driver(baseline.device, device)) {
            fmt::print(stderr, "cllab: the baseline is from {}\n",
                       printable(report::driver_title(baseline.device)));
        }
        return baseline;
    }
    std::vector<fs::path> files(fs::directory_iterator(path), {});
    std::sort(files.begin(), files.end());
    std::optional<conform::Run> found;
    for (const fs::path& file : files) {
        if (file.extension() == ".json") {
            conform::Run run = report::read_conform_run(file);
            if (same_driver(run.device, device) && (!found || run.device.name == device.name)) {
                found = std::move(run);
            }
        }
    }
    return found;
}

/// A terminal gets one line that counts up; a log gets a line for every 250 cases.
void show_conform_progress(std::size_t done, std::size_t total) {
    static const bool terminal = ::isatty(STDERR_FILENO) != 0;
    if (terminal) {
        fmt::print(stderr, "\rchecking the driver: {} of {} ", done, total);
    } else if (done % 250 == 0) {
        fmt::print(stderr, "checking the driver: {} of {}\n", done, total);
    }
}

std::string conform_report_text(const Arguments& arguments, const report::ConformReport& report) {
    const std::string format = arguments.text("--format");
    if (format == "json") {
        return report::conform_json(report.catalogue, report.run, report.verdict);
    }
    if (format == "junit") {
        return report::conform_junit(report);
    }
    if (format == "html") {
        std::vector<conform::Run> runs = {report.run};
        runs.front().name = "this run";
        if (report.standard.baseline != nullptr) {
            runs.push_back(*report.standard.baseline);
        }
        return report::matrix_html(report::make_matrix(report.catalogue, runs, false));
    }
    const bool brief = ::isatty(STDOUT_FILENO) != 0 && !arguments.has("--output") &&
                       !arguments.has("--all") && !arguments.has("--filter");
    return report::conform_text(report, brief ? failures_on_a_screen : SIZE_MAX,
                                {use_colour(arguments, STDOUT_FILENO)});
}

int run_conform(const Arguments& arguments) {
    const conform::Catalogue catalogue = conform::installed_catalogue();
    const auto selected = conform::select_cases(catalogue, arguments.text("--filter"));
    conform::Settings settings{.retry_hangs = arguments.has("--retry-hangs"),
                               .on_progress = show_conform_progress};
    settings.jobs = arguments.number("--jobs", std::min(processor_count(), 4U), 1, 64);
    settings.batch.seconds = arguments.number("--timeout", settings.batch.seconds, 1, 86400);
    settings.batch.device = launch::select_device(launch::survey_machine(), arguments.text("--device"));
    const auto baseline = arguments.has("--baseline")
                              ? find_baseline(arguments.text("--baseline"), settings.batch.device)
                              : std::nullopt;
    settings.baseline = baseline ? &*baseline : nullptr;

    const conform::Run run = conform::run_suite(catalogue, selected, settings);
    if (::isatty(STDERR_FILENO) != 0) {
        fmt::print(stderr, "\r{:44}\r", "");
    }
    const conform::Standard standard{settings.baseline, arguments.has("--baseline") && !baseline};
    const conform::Verdict verdict = conform::judge_run(catalogue, run, standard);
    const std::string device_flag =
        arguments.has("--device") ? " --device " + shell_quote(arguments.text("--device")) : "";
    deliver(arguments, STDOUT_FILENO,
            conform_report_text(arguments, {catalogue, run, verdict, standard, device_flag}));
    if (verdict.judged == 0) {
        return exit_cannot_judge;
    }
    return verdict.failing.empty() ? exit_passed : exit_failed;
}

const Registration conform_command(
    {"conform",
     "Check a driver: what works, what deviates, and whether a class can use it",
     {{"--filter", "GLOB", "Run only these cases, such as 'clCreateBuffer.*,barrier.*'"},
      {"--baseline", "FILE", "Fail only on what is new since this JSON report; from a folder, this driver's"},
      {"--retry-hangs", "", "Also run the cases that hang in the baseline"},
      {"--all", "", "Print every failure, also on a terminal"},
      {"--timeout", "SECONDS",
       "The limit for one case (default: 30); a call that compiles nothing gets a tenth"},
      {"--jobs", "N", "Processes at a time (default: one for each processor, up to 4)"},
      device_option(),
      format_option({"text", "json", "junit", "html"}),
      output_option()},
     run_conform});

} // namespace
} // namespace cllab::cli
