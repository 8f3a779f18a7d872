#pragma once

#include "support/files.hpp"

#include <string>
#include <vector>

namespace cllab::conform {

/// One line of a .cases file, with the indented lines below it.
struct Directive {
    std::string keyword;
    std::string rest;
    std::string body; ///< without its first level of indentation

    /// `rest`, cut at " | " into `count` fields. The last takes what remains; missing ones are empty.
    std::vector<std::string> fields(std::size_t count) const;
};

std::vector<Directive> read_directives(std::string_view text);

/// The same cases, with each `use` replaced by its part and each file that they name, found under
/// `root`, written in place.
std::string expand_cases(std::string_view text, const fs::path& root);

} // namespace cllab::conform
