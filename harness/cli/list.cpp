#include "cli/lab_options.hpp"
#include "report/check_json.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <unistd.h>

namespace cllab::cli {
namespace {

std::string list_json_text(const std::vector<course::Lab>& labs) {
    report::Json document = report::json_document("passed");
    for (const course::Lab& lab : labs) {
        report::Json& entry = document["labs"].emplace_back();
        entry["id"] = lab.id;
        entry["title"] = lab.title;
        entry["summary"] = lab.summary;
        entry["answers"] = lab.answers;
        entry["max_points"] = report::points_json(lab.points());
        for (const course::Task& task : lab.tasks) {
            report::Json& item = entry["tasks"].emplace_back();
            item["id"] = task.id;
            item["title"] = task.title;
            item["max_points"] = report::points_json(task.points);
        }
    }
    return report::json_text(document);
}

std::string list_text(const std::vector<course::Lab>& labs) {
    std::string text;
    for (const course::Lab& lab : labs) {
        text += fmt::format("{:12} {:>8} {:3g} points  {}\n", lab.id, counted(lab.tasks.size(), "task"),
                            lab.points(), lab.summary.empty() ? lab.title : lab.summary);
    }
    return printable(text);
}

int run_list(const Arguments& arguments) {
    const std::vector<course::Lab> labs = course::load_labs(chosen_course(arguments), {});
    deliver(arguments, STDOUT_FILENO,
            arguments.text("--format") == "json" ? list_json_text(labs) : list_text(labs));
    return exit_passed;
}

const Registration
    list_command({"list", "List the labs", {course_option(), format_option({"text", "json"})}, run_list});

} // namespace
} // namespace cllab::cli
