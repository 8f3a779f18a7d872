#pragma once

#include "support/files.hpp"

#include <cstdint>
#include <functional>

namespace cllab::grading {

/// One thing in an archive or a folder. Nothing is ever unpacked under the name it claims.
struct Entry {
    enum class Kind { file, folder, link, special };
    std::string name; ///< the bytes of its path, in whatever encoding
    Kind kind = Kind::file;
    std::uint64_t size = 0;
    /// Hands over the content, piece by piece. Throws an Error if it cannot be read.
    std::function<void(const std::function<void(std::string_view)>&)> read;
};

/// Visits all that is in a folder, or in a zip, tar, 7z or rar file. Links are not followed.
/// Throws an Error if the archive is damaged.
void for_each_entry(const fs::path& source, const std::function<void(const Entry&)>& visit);

/// The name without .zip, .tar.gz and the like; nothing if it is not an archive's name.
std::optional<std::string> archive_stem(std::string_view name);

} // namespace cllab::grading
