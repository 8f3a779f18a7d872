#include "cli/terminal.hpp"

#include "report/progress.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

#include <csignal>
#include <cstdio>
#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace cllab::cli {
namespace {

constexpr std::string_view open_screen = "\033[?1049h\033[?25l";
constexpr std::string_view close_screen = "\033[0m\033[?25h\033[?1049l";

void put_on_terminal(std::string_view text) {
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
}

std::string fitted_screen(const std::string& body, const std::string& footer, const std::string& if_cut) {
    winsize size{};
    ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    // The last column stays empty: erasing to the end of a full line would take its last letter.
    const std::size_t columns = (size.ws_col == 0 ? 80 : size.ws_col) - 1;
    const std::size_t rows = size.ws_row == 0 ? 24 : size.ws_row;
    const std::string top = report::wrapped(body, columns, 2);
    const std::string bottom = report::wrapped(footer, columns);
    const std::string notice = report::wrapped(if_cut, columns);
    std::vector<std::string_view> lines = lines_of(top);
    std::vector<std::string_view> ending = lines_of(bottom);
    if (lines.size() + ending.size() > rows) {
        const std::vector<std::string_view> notice_lines = lines_of(notice);
        ending.insert(ending.begin(), notice_lines.begin(), notice_lines.end());
        lines.resize(rows - std::min(rows, ending.size()));
    }
    lines.insert(lines.end(), ending.begin(), ending.end());
    return "\033[H" + join({lines.begin(), lines.end()}, "\033[K\n") + "\033[J";
}

} // namespace

Terminal::Terminal() : is_screen_(::isatty(STDOUT_FILENO) != 0 && environment("TERM") != "dumb") {
    enter();
}

Terminal::~Terminal() {
    leave();
}

void Terminal::enter() {
    if (termios modes{}; ::tcgetattr(STDIN_FILENO, &modes) == 0) {
        saved_ = modes;
        // Ctrl-C and Ctrl-Z arrive as keys, so that no signal leaves the terminal like this.
        modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO | ISIG);
        modes.c_cc[VMIN] = 1;
        ::tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    put_on_terminal(is_screen_ ? open_screen : "");
    shown_.clear();
}

void Terminal::leave() {
    put_on_terminal(is_screen_ ? close_screen : "");
    if (saved_) {
        ::tcsetattr(STDIN_FILENO, TCSANOW, &*saved_);
    }
}

std::optional<char> Terminal::read_key(int milliseconds) {
    pollfd input{has_input_ ? STDIN_FILENO : -1, POLLIN, 0};
    if (::poll(&input, 1, milliseconds) <= 0) {
        return std::nullopt;
    }
    char key = 0;
    has_input_ = ::read(STDIN_FILENO, &key, 1) == 1;
    const auto is_control = [&](int which) {
        return saved_ && key != 0 && static_cast<cc_t>(key) == saved_->c_cc[which];
    };
    if (key == '\033') {
        // An arrow or function key is several letters, none of which is meant.
        for (char rest = 0; ::poll(&input, 1, 0) > 0 && ::read(STDIN_FILENO, &rest, 1) == 1;) {
        }
    } else if (is_control(VINTR) || is_control(VQUIT)) {
        throw Cancelled();
    } else if (is_control(VSUSP)) {
        leave();
        ::kill(0, SIGTSTP);
        enter();
    }
    return has_input_ ? std::optional(key) : std::nullopt;
}

void Terminal::show(const std::string& body, const std::string& footer, const std::string& if_cut) {
    std::string screen = is_screen_ ? fitted_screen(body, footer, if_cut) : body + footer + "\n";
    if (screen != shown_) {
        put_on_terminal(screen);
        shown_ = std::move(screen);
    }
}

} // namespace cllab::cli
