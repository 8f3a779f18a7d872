#include "cli/retelling.hpp"

#include "launch/probed_run.hpp"
#include "support/error.hpp"

#include <fmt/core.h>

#include <unistd.h>
#include <utility>

namespace cllab::cli {
namespace {

constexpr std::size_t most_stories = 8;

void print_trace(trace::Reader& reader, launch::Symbols& symbols, std::string pending) {
    rules::narrate_calls(reader, symbols, [&](const std::string& line) {
        if (launch::interrupted()) {
            throw Cancelled();
        }
        // stderr has no buffer of its own.
        if (pending.append(line).size() > (1 << 16)) {
            deliver({}, STDERR_FILENO, std::exchange(pending, ""));
        }
    });
    deliver({}, STDERR_FILENO, pending + "\n");
}

/// Names files below the current folder as the findings do.
rules::Story with_short_paths(rules::Story story) {
    std::error_code ignored;
    const std::string here = (fs::current_path(ignored) / "").string();
    for (rules::Location& place : story.places) {
        place.file.erase(0, place.file.starts_with(here) ? here.size() : 0);
    }
    return story;
}

} // namespace

void retell_run(const Arguments& arguments, const fs::path& traces, report::RunReport& run) {
    launch::Symbols symbols;
    const std::vector<fs::path> files = launch::traces_in(traces);
    run.processes = files.size();
    for (std::size_t i = 0; i < files.size(); ++i) {
        trace::Reader reader(files[i].string());
        if (arguments.has("--trace")) {
            print_trace(reader, symbols, files.size() == 1 ? "" : fmt::format("process {}:\n", i + 1));
        }
        if (arguments.text("--format") == "html" && i < most_stories) {
            run.stories.push_back(with_short_paths(rules::tell_story(reader, symbols)));
        }
    }
}

} // namespace cllab::cli
