#pragma once

#include "course/evaluate.hpp"
#include "course/verdict.hpp"

namespace cllab::course {

/// Those of the task's results that have a width and that scope.run saved wrongly.
std::vector<WrongPicture> wrong_pictures(const Task& task, Scope scope);

} // namespace cllab::course
