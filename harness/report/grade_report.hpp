#pragma once

#include "grading/grade.hpp"

namespace cllab::report {

std::string grades_json_text(const grading::ClassGrades& grades);
std::string grades_csv_text(const grading::ClassGrades& grades);
std::string grades_junit_text(const grading::ClassGrades& grades);
/// For the terminal: what needs the instructor, and the totals.
std::string grades_summary_text(const grading::ClassGrades& grades);

/// Where a student's page is, from the folder of the class page.
std::string feedback_file(const grading::Student& student);
/// It tells nothing of the seed, or of anybody else.
std::string feedback_html(const grading::StudentGrade& grade, const std::string& course_title);
std::string class_html(const grading::ClassGrades& grades);

} // namespace cllab::report
