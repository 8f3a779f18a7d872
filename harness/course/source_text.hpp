#pragma once

#include <string>
#include <string_view>

namespace cllab::course {

/// A text file as an editor saved it, turned into what a compiler expects: UTF-16 becomes UTF-8,
/// a byte order mark goes, and every line ends with LF. Line numbers stay as they were.
std::string plain_text(std::string_view saved);

} // namespace cllab::course
