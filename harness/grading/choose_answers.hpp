#pragma once

#include "course/answers.hpp"
#include "grading/download.hpp"

namespace cllab::grading {

/// What one student handed in for one lab.
struct HandIn {
    enum class State {
        present,
        missing, ///< it scores 0
        held,    ///< it has no score until the instructor has looked
    };
    State state = State::missing;
    course::Answers answers;
    std::string reason; ///< why it is missing or held
};

/// Tells which of a student's files answer which lab.
class AnswerChooser {
public:
    /// `course` lists all labs, so that the answer to a lab that is not graded is not taken for another's.
    AnswerChooser(const std::vector<course::Lab>& graded, std::vector<course::LabPlace> course);

    /// One for each graded lab.
    std::vector<HandIn> choose(const Submission& submission, Problems& problems) const;

    /// A source file, and the lab that it seems to be for.
    struct Candidate;

private:
    std::string lab_by_content(const std::string& text) const;
    std::vector<Candidate> candidates_in(const Submission& submission) const;

    const std::vector<course::Lab>& graded_;
    std::vector<course::LabPlace> course_;
    std::map<std::string, std::set<std::string>> starter_comments_; ///< by lab
};

} // namespace cllab::grading
