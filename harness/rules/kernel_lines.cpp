#include "rules/kernel_lines.hpp"

#include "support/files.hpp"
#include "support/text.hpp"

#include <algorithm>
#include <set>

namespace cllab::rules {
namespace {

constexpr std::size_t most_files_searched = 64;
constexpr std::size_t largest_file_searched = 4 << 20;
constexpr std::ptrdiff_t neighbours_compared = 8;

/// The kernel text on a line of either kind of file.
std::string_view kernel_text_of(std::string_view line) {
    if (const std::size_t end = line.rfind("\\n\""); end != std::string_view::npos && line.find('"') < end) {
        line = line.substr(0, end).substr(line.find('"') + 1);
    } else if (const std::size_t raw = line.find("R\""); raw != std::string_view::npos) {
        line.remove_prefix(line.find('(', raw) + 1);
    }
    return trim(line);
}

std::set<fs::path> files_to_search(const std::vector<std::string>& host_files) {
    std::set<fs::path> files(host_files.begin(), host_files.end());
    for (const fs::path host : host_files) {
        std::error_code error;
        for (fs::directory_iterator entry(host.parent_path(), error);
             !error && entry != fs::directory_iterator() && files.size() < most_files_searched;
             entry.increment(error)) {
            if (entry->path().extension() == ".cl") {
                files.insert(entry->path());
            }
        }
    }
    return files;
}

} // namespace

std::optional<Location> find_kernel_line(std::string_view source, int line,
                                         const std::vector<std::string>& host_files) {
    const std::vector<std::string_view> wanted = lines_of(source);
    if (line < 1 || static_cast<std::size_t>(line) > wanted.size() || trim(wanted[line - 1]).empty()) {
        return std::nullopt;
    }
    std::optional<Location> best;
    int best_score = 0;
    for (const fs::path& file : files_to_search(host_files)) {
        const std::string text = read_untrusted_file(file, largest_file_searched).value_or("");
        const std::vector<std::string_view> lines = lines_of(text);
        const auto agree = [&](std::size_t in_file, std::size_t in_source) {
            return in_file < lines.size() && in_source < wanted.size() &&
                   kernel_text_of(lines[in_file]) == trim(wanted[in_source]);
        };
        for (std::size_t i = 0; i < lines.size(); ++i) {
            int score = 0;
            for (std::ptrdiff_t step = -neighbours_compared;
                 step <= neighbours_compared && agree(i, line - 1); ++step) {
                score += agree(i + step, line - 1 + step) ? 1 : 0;
            }
            if (score >= std::max(best_score, 1)) {
                best = score > best_score ? std::optional(Location{file.string(), static_cast<int>(i + 1)})
                                          : std::nullopt;
                best_score = score;
            }
        }
    }
    return best;
}

} // namespace cllab::rules
