#include "course/course.hpp"

#include "course/toml_table.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cllab::course {
namespace {

constexpr int newest_course_format = 1;

std::optional<std::int64_t> lab_number(std::string_view id) {
    return parse_integer(id.substr(0, id.find('-')));
}

std::string name_without_number(const std::string& id) {
    return lab_number(id) ? id.substr(id.find('-') + 1) : id;
}

bool answers_to(const LabPlace& lab, const std::string& typed) {
    const auto number = parse_integer(typed);
    return number ? number == lab_number(lab.id)
                  : typed == lower(lab.id) || typed == lower(name_without_number(lab.id));
}

} // namespace

Course load_course(const fs::path& file) {
    const Toml root = Toml::load(file, newest_course_format);
    root.allow_only({"format", "title", "labs"});
    Course course{fs::canonical(file).parent_path(), root.text_or("title", "")};
    for (const Toml& entry : root.items("labs")) {
        const fs::path folder = fs::path("labs") / entry.text();
        course.labs.push_back({folder.filename().string(), course.root, folder});
    }
    if (course.labs.empty()) {
        root.fail("a course needs at least one lab in 'labs'");
    }
    return course;
}

Course find_course(const std::string& chosen) {
    if (const fs::path path = chosen.empty() ? environment("CLLAB_COURSE") : chosen; !path.empty()) {
        return load_course(fs::is_directory(path) ? path / "course.toml" : path);
    }
    for (fs::path folder = fs::current_path();; folder = folder.parent_path()) {
        if (std::error_code ignored; fs::exists(folder / "course.toml", ignored)) {
            return load_course(folder / "course.toml");
        }
        if (folder == folder.root_path()) {
            return load_course(data_dir() / "course.toml");
        }
    }
}

LabPlace find_lab(const Course& course, std::string_view typed) {
    std::error_code ignored;
    std::vector<std::string> names;
    for (const LabPlace& lab : course.labs) {
        if (answers_to(lab, lower(typed)) || fs::equivalent(typed, lab.directory(), ignored)) {
            return lab;
        }
        names.insert(names.end(), {lab.id, name_without_number(lab.id)});
    }
    const std::string nearest = parse_integer(typed) ? "" : did_you_mean(typed, names);
    throw Error(fmt::format("there is no lab '{}'{}", typed,
                            nearest.empty() ? "; 'cllab list' shows the labs" : nearest));
}

std::vector<Lab> load_labs(const Course& course, const std::vector<std::string>& typed) {
    std::vector<LabPlace> places = typed.empty() ? course.labs : std::vector<LabPlace>{};
    for (const std::string& name : typed) {
        places.push_back(find_lab(course, name));
    }
    std::vector<Lab> labs;
    for (const LabPlace& place : places) {
        if (std::none_of(labs.begin(), labs.end(), [&](const Lab& lab) { return lab.id == place.id; })) {
            labs.push_back(load_lab(place));
        }
    }
    return labs;
}

} // namespace cllab::course
