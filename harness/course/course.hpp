#pragma once

#include "course/manifest.hpp"

namespace cllab::course {

/// What course.toml declares.
struct Course {
    fs::path root;
    std::string title;
    std::vector<LabPlace> labs;
};

Course load_course(const fs::path& file);

/// The course at `chosen` (a file or its folder); else at CLLAB_COURSE; else the nearest course.toml
/// in or above the current folder; else the one that ships with cllab.
Course find_course(const std::string& chosen = "");

/// `typed` is 5, 05, buffer, 05-buffer or the lab's folder. Throws an Error with a suggestion.
LabPlace find_lab(const Course& course, std::string_view typed);

/// The labs that were named, in that order and once each; all of the course's if none was.
std::vector<Lab> load_labs(const Course& course, const std::vector<std::string>& typed);

} // namespace cllab::course
