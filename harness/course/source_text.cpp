#include "course/source_text.hpp"

#include <cstdint>
#include <iconv.h>

namespace cllab::course {
namespace {

/// Without a mark, UTF-16 shows in the zero half of its first, ASCII, characters.
const char* utf16_encoding_of(std::string_view saved) {
    const auto zero_at = [&](std::size_t index) { return saved.size() > index && saved[index] == '\0'; };
    if (saved.starts_with("\xFF\xFE") || (!zero_at(0) && zero_at(1) && zero_at(3))) {
        return "UTF-16LE";
    }
    return saved.starts_with("\xFE\xFF") || (zero_at(0) && !zero_at(1) && zero_at(2)) ? "UTF-16BE" : nullptr;
}

/// Text that is not what it seemed comes back unchanged, for the compiler to complain about.
std::string converted_to_utf8(std::string saved, const char* encoding) {
    iconv_t converter = ::iconv_open("UTF-8", encoding);
    if (reinterpret_cast<std::intptr_t>(converter) == -1) {
        return saved;
    }
    std::string text(2 * saved.size(), '\0');
    char* in = saved.data();
    char* out = text.data();
    std::size_t in_left = saved.size();
    std::size_t out_left = text.size();
    ::iconv(converter, &in, &in_left, &out, &out_left);
    ::iconv_close(converter);
    text.resize(text.size() - out_left);
    return in_left > 1 ? saved : text;
}

} // namespace

std::string plain_text(std::string_view saved) {
    const char* encoding = utf16_encoding_of(saved);
    const std::string decoded =
        encoding == nullptr ? std::string(saved) : converted_to_utf8(std::string(saved), encoding);
    std::string text;
    for (std::size_t at = decoded.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < decoded.size(); ++at) {
        if (decoded[at] != '\r') {
            text += decoded[at];
        } else if (decoded[at + 1] != '\n') {
            text += '\n';
        }
    }
    return text;
}

} // namespace cllab::course
