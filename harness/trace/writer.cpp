#include "trace/writer.hpp"

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace cllab::trace {

Encoder::~Encoder() {
    if (data_ != small_) {
        delete[] data_;
    }
}

char* Encoder::grow(std::size_t bytes) {
    capacity_ = 2 * size_ + bytes + sizeof small_;
    char* larger = new char[capacity_];
    std::memcpy(larger, data_, size_);
    if (data_ != small_) {
        delete[] data_;
    }
    data_ = larger;
    return data_ + size_;
}

void Encoder::raw(std::string_view bytes) {
    if (!bytes.empty()) {
        std::memcpy(room(bytes.size()), bytes.data(), bytes.size());
        size_ += bytes.size();
    }
}

void Encoder::text(std::string_view bytes) {
    number(bytes.size());
    raw(bytes);
}

void Encoder::attachment(const Attachment& attachment) {
    number(static_cast<Word>(attachment.slot));
    number(attachment.key);
    number(attachment.index);
    number(attachment.subject);
    number(attachment.size);
    text(attachment.bytes);
}

void Encoder::append(const Encoder& other) {
    raw({other.data_ + record_header_size, other.size_ - record_header_size});
}

std::string_view Encoder::finish() {
    const auto length = static_cast<std::uint32_t>(size_ - record_header_size);
    std::memcpy(data_ + 1, &length, sizeof length);
    return {data_, size_};
}

Writer::Writer(const std::string& path, std::uint64_t limit) : limit_(limit) {
    fd_ = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
    // Allocated now, because a store into a mapped hole on a full disk is a SIGBUS.
    open_error_ = fd_ < 0 ? errno : ::posix_fallocate(fd_, 0, body_offset);
    if (open_error_ != 0) {
        return;
    }
    void* mapped = ::mmap(nullptr, body_offset, PROT_READ | PROT_WRITE, MAP_SHARED, fd_, 0);
    if (mapped == MAP_FAILED) {
        open_error_ = errno;
        return;
    }
    header_ = static_cast<Header*>(mapped);
    magic.copy(header_->magic, sizeof header_->magic);
}

Writer::~Writer() {
    if (header_ != nullptr) {
        ::munmap(header_, body_offset);
    }
    if (fd_ >= 0) {
        ::close(fd_);
    }
}

std::uint64_t Writer::write(Encoder& record) {
    const std::string_view bytes = record.finish();
    const std::lock_guard lock(mutex_);
    append(bytes);
    return written_[static_cast<unsigned char>(bytes[0])]++;
}

void Writer::try_write(Encoder& record) {
    for (int attempt = 0; attempt < 100; ++attempt) {
        if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
            append(record.finish());
            return;
        }
        ::usleep(1000);
    }
}

void Writer::append(std::string_view bytes) {
    if (header_ == nullptr || header_->lost != 0) {
        return;
    }
    char* staging = reinterpret_cast<char*>(header_ + 1);
    std::size_t staged = header_->total_size - header_->body_size;
    if (staged + bytes.size() > staging_size) {
        if (!extend_body({staging, staged})) {
            return;
        }
        staged = 0;
    }
    if (bytes.size() <= staging_size) {
        std::memcpy(staging + staged, bytes.data(), bytes.size());
    } else if (!extend_body(bytes)) {
        return;
    }
    // The size moves last, so a kill never leaves half a record in view.
    std::atomic_signal_fence(std::memory_order_release);
    header_->total_size += bytes.size();
}

bool Writer::extend_body(std::string_view bytes) {
    std::uint64_t end = header_->body_size;
    if (end + bytes.size() > limit_) {
        header_->lost = EFBIG;
        return false;
    }
    while (!bytes.empty()) {
        const ssize_t put = ::pwrite(fd_, bytes.data(), bytes.size(), static_cast<off_t>(body_offset + end));
        if (put < 0 && errno != EINTR) {
            header_->lost = errno;
            return false;
        }
        const std::size_t done = put < 0 ? 0 : static_cast<std::size_t>(put);
        end += done;
        bytes.remove_prefix(done);
    }
    header_->body_size = end;
    return true;
}

} // namespace cllab::trace
