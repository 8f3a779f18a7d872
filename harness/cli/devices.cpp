#include "launch/devices.hpp"
#include "cli/command.hpp"
#include "report/json.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <unistd.h>

namespace cllab::cli {
namespace {

std::string devices_text(const launch::Machine& machine, const launch::Device& chosen) {
    std::string text;
    for (unsigned index = 0; index < machine.platforms.size(); ++index) {
        std::string devices;
        for (const launch::Device& device : machine.devices) {
            if (device.platform_index == index) {
                devices +=
                    fmt::format("  {} {}  {}  {} (driver {})\n", device.index == chosen.index ? '*' : ' ',
                                device.index, device.type, device.name, device.driver_version);
            }
        }
        const launch::Platform& platform = machine.platforms[index];
        text += fmt::format("{} ({})\n{}", platform.name, shortened(platform.version, 60),
                            devices.empty() ? "    no devices\n" : devices);
    }
    if (!machine.problem.empty()) {
        text += fmt::format("\nThe list may be incomplete: {}.\n", machine.problem);
    }
    return printable(text) + "\n* is the device in use. Choose another with --device or CLLAB_DEVICE.\n";
}

int run_devices(const Arguments& arguments) {
    const launch::Machine machine = launch::survey_machine();
    const launch::Device chosen = launch::select_device(machine, arguments.text("--device"));
    if (arguments.text("--format") != "json") {
        deliver(arguments, STDOUT_FILENO, devices_text(machine, chosen));
        return exit_passed;
    }
    report::Json document = report::json_document("passed");
    document["selected"] = chosen.index;
    for (const launch::Device& device : machine.devices) {
        document["devices"].push_back(report::device_json(device));
    }
    deliver(arguments, STDOUT_FILENO, report::json_text(document));
    return exit_passed;
}

const Registration devices_command(
    {"devices", "List the OpenCL devices", {device_option(), format_option({"text", "json"})}, run_devices});

} // namespace
} // namespace cllab::cli
