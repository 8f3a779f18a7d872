#pragma once

#include <optional>
#include <string>
#include <termios.h>

namespace cllab::cli {

/// Single keys in, whole screens out. The destructor leaves the terminal as it was found.
/// Where the output is no terminal, screens are printed one after another.
class Terminal {
public:
    Terminal();
    ~Terminal();
    Terminal(const Terminal&) = delete;
    Terminal& operator=(const Terminal&) = delete;

    /// Waits that long at most. Ctrl-Z suspends the program; Ctrl-C throws Cancelled.
    std::optional<char> read_key(int milliseconds);

    /// Draws a screen, unless it is there already. If it is too tall, `body` is cut, and `if_cut` says so.
    void show(const std::string& body, const std::string& footer, const std::string& if_cut);

private:
    void enter();
    void leave();

    bool is_screen_;
    bool has_input_ = true;
    std::optional<termios> saved_;
    std::string shown_;
};

} // namespace cllab::cli
