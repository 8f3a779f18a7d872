#pragma once

#include <span>
#include <string_view>
#include <vector>

namespace cllab::rules {

/// What `cllab explain` says of a rule. Each part is whole sentences.
struct Entry {
    std::string_view id;
    std::string_view meaning;
    std::string_view causes;
    std::string_view fix;
};

/// Every rule, sorted by id.
std::vector<Entry> catalogue();
const Entry* find_entry(std::string_view id);

/// Adds the rules of another folder. Define one at namespace scope, in the file that reports them.
struct Supplement {
    explicit Supplement(std::span<const Entry> entries);
};

} // namespace cllab::rules
