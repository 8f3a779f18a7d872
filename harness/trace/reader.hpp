#pragma once

#include "trace/call.hpp"

#include <functional>
#include <string>
#include <vector>

namespace cllab::trace {

/// An executable or a library in the program's address space.
struct Module {
    Word start = 0;
    Word end = 0;
    Word bias = 0;
    std::string path;
};

struct Stack {
    Word site = 0;               ///< the same in every run of the program, wherever it is loaded
    std::vector<Word> addresses; ///< return addresses, innermost first
};

struct Note {
    NoteKind kind{};
    std::uint32_t thread = 0;
    std::uint64_t call = 0;
    Word value = 0;
    Word address = 0;
    std::string_view text;
    std::vector<Word> addresses; ///< a stack, innermost first
    std::uint64_t time = 0;      ///< on the clock of Call::entered
};

/// Reads a trace in bounded memory, and trusts nothing in it.
class Reader {
public:
    explicit Reader(const std::string& path);
    /// Reads bytes that the caller keeps alive.
    static Reader of_bytes(std::string_view bytes) { return {bytes.data(), bytes.size()}; }
    ~Reader();
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    /// Hands over calls as they return, except that a release comes as it begins: from then on
    /// another thread may be given the same address. Calls that never returned come last.
    /// Each call of read() starts from the top.
    void read(const std::function<void(const Call&)>& on_call,
              const std::function<void(const Note&)>& on_note = {});

    // What read() has come across so far:
    const std::vector<Module>& modules() const { return modules_; } ///< the program itself is first
    const std::vector<Stack>& stacks() const { return stacks_; }
    std::uint64_t call_count() const { return calls_; }
    /// Why the trace is not whole; empty if it is.
    const std::string& damage() const { return damage_; }
    /// errno, if that is because the probe could not write any more.
    int lost() const { return lost_; }

private:
    class Pass;
    Reader(const char* bytes, std::size_t size);
    void locate_records();

    std::string_view file_;
    bool mapped_ = false;
    std::array<std::string_view, 2> parts_; ///< the body, then the staging area
    std::vector<Module> modules_;
    std::vector<Stack> stacks_;
    std::uint64_t calls_ = 0;
    std::string damage_;
    int lost_ = 0;
};

} // namespace cllab::trace
