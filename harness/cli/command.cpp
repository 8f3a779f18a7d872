#include "cli/command.hpp"

#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <unistd.h>

namespace cllab::cli {
namespace {

std::vector<Command>& registry() {
    static std::vector<Command> registered;
    return registered;
}

} // namespace

std::vector<std::string> Arguments::list(std::string_view name) const {
    const auto found = values.find(name);
    return found == values.end() ? std::vector<std::string>{} : found->second;
}

std::string Arguments::text(std::string_view name, std::string_view fallback) const {
    const std::vector<std::string> given = list(name);
    return given.empty() ? std::string(fallback) : given.back();
}

std::int64_t Arguments::number(std::string_view name, std::int64_t fallback, std::int64_t least,
                               std::int64_t most) const {
    if (!has(name)) {
        return fallback;
    }
    const auto value = parse_integer(text(name));
    if (!value || *value < least || *value > most) {
        throw Error(
            fmt::format("{} takes a whole number from {} to {}, not '{}'", name, least, most, text(name)));
    }
    return *value;
}

const std::vector<Command>& commands() {
    return registry();
}

Registration::Registration(Command command) {
    const auto later = std::find_if(registry().begin(), registry().end(),
                                    [&](const Command& other) { return other.name > command.name; });
    registry().insert(later, std::move(command));
}

Option device_option() {
    return {"--device", "DEVICE",
            "An index from 'cllab devices', cpu, gpu, or part of a name (or CLLAB_DEVICE)"};
}

Option format_option(std::vector<std::string> formats) {
    return {"--format", "FORMAT", "The report's format (default: text)", std::move(formats)};
}

Option output_option() {
    return {"--output", "FILE", "Write the report to this file"};
}

bool use_colour(const Arguments& arguments, int stream) {
    return !arguments.has("--output") && ::isatty(stream) != 0 && environment("NO_COLOR").empty() &&
           environment("TERM") != "dumb";
}

void deliver(const Arguments& arguments, int stream, std::string_view report) {
    if (arguments.has("--output")) {
        write_file(arguments.text("--output"), report);
        return;
    }
    std::FILE* file = stream == STDOUT_FILENO ? stdout : stderr;
    if (std::fwrite(report.data(), 1, report.size(), file) != report.size() || std::fflush(file) != 0) {
        throw Error(fmt::format("cannot write the report: {}", std::strerror(errno)));
    }
}

} // namespace cllab::cli
