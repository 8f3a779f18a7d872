#pragma once

#include <string_view>

/// What the suite tells its supervisor: lines of the mark, a word, a space and a text.
namespace cllab::conform::protocol {

constexpr std::string_view mark = "@cllab-conform ";

constexpr std::string_view begin = "begin"; ///< the text is the case's id
constexpr std::string_view note = "note";   ///< what was observed, in case the driver dies while cleaning up
constexpr std::string_view passed = "passed";
constexpr std::string_view failed = "failed";
constexpr std::string_view unsupported = "unsupported";

} // namespace cllab::conform::protocol
