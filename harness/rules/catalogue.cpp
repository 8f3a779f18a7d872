#include "rules/catalogue.hpp"

#include "rules/analysis.hpp"

#include <map>

namespace cllab::rules {
namespace {

using EntriesById = std::map<std::string_view, const Entry*>;

void add_entries(EntriesById& known, std::span<const Entry> entries) {
    for (const Entry& entry : entries) {
        known[entry.id] = &entry;
    }
}

EntriesById& entries_by_id() {
    static EntriesById known = [] {
        EntriesById own;
#define CLLAB_FAMILY(name) add_entries(own, name##_family().entries);
#include "rules/families.def"
        return own;
    }();
    return known;
}

} // namespace

std::vector<Entry> catalogue() {
    std::vector<Entry> entries;
    for (const auto& [id, entry] : entries_by_id()) {
        entries.push_back(*entry);
    }
    return entries;
}

const Entry* find_entry(std::string_view id) {
    const auto found = entries_by_id().find(id);
    return found == entries_by_id().end() ? nullptr : found->second;
}

Supplement::Supplement(std::span<const Entry> entries) {
    add_entries(entries_by_id(), entries);
}

} // namespace cllab::rules
