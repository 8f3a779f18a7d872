#pragma once

#include "trace/format.hpp"

#include <cstring>
#include <mutex>
#include <span>
#include <string>

namespace cllab::trace {

/// Builds one record. A small one needs no allocation, so a signal handler may build it.
class Encoder {
public:
    explicit Encoder(Record kind) { small_[0] = static_cast<char>(kind); }
    ~Encoder();
    Encoder(const Encoder&) = delete;
    Encoder& operator=(const Encoder&) = delete;

    void number(Word value) {
        char* out = room(10);
        for (; value >= 0x80; value >>= 7U) {
            *out++ = static_cast<char>(value | 0x80U);
        }
        *out++ = static_cast<char>(value);
        size_ = out - data_;
    }
    void text(std::string_view bytes);
    void attachment(const Attachment& attachment);
    /// Moves over all that `other` holds after its header.
    void append(const Encoder& other);

    std::string_view finish();

private:
    char* room(std::size_t bytes) { return size_ + bytes <= capacity_ ? data_ + size_ : grow(bytes); }
    char* grow(std::size_t bytes);
    void raw(std::string_view bytes);

    char small_[768];
    char* data_ = small_;
    std::size_t size_ = record_header_size;
    std::size_t capacity_ = sizeof small_;
};

/// Appends records to a trace file, from any thread.
class Writer {
public:
    /// Creates the file, which must not exist. Recording ends at `limit` bytes.
    Writer(const std::string& path, std::uint64_t limit);
    ~Writer();
    Writer(const Writer&) = delete;
    Writer& operator=(const Writer&) = delete;

    /// errno, if the file could not be made.
    int open_error() const { return open_error_; }

    /// Returns how many records of its kind came before: the number of a call or a stack.
    std::uint64_t write(Encoder& record);
    /// For a signal handler, whose own thread may hold the lock: gives up after a moment.
    void try_write(Encoder& record);

private:
    void append(std::string_view bytes);
    bool extend_body(std::string_view bytes);

    std::mutex mutex_;
    int fd_ = -1;
    int open_error_ = 0;
    std::uint64_t limit_;
    Header* header_ = nullptr;
    std::array<std::uint64_t, static_cast<std::size_t>(Record::note) + 1> written_{};
};

} // namespace cllab::trace
