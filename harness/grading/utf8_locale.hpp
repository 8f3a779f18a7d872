#pragma once

#include <clocale>

namespace cllab::grading {

/// libarchive takes and gives names in the thread's locale, and loses those that it cannot spell.
class Utf8Locale {
public:
    Utf8Locale() : utf8_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(::uselocale(utf8_)) {}
    ~Utf8Locale() {
        ::uselocale(before_);
        if (utf8_ != nullptr) {
            ::freelocale(utf8_);
        }
    }
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;

private:
    locale_t utf8_;
    locale_t before_;
};

} // namespace cllab::grading
