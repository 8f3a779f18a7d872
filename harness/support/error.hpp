#pragma once

#include <stdexcept>

namespace cllab {

/// The harness cannot judge: bad usage, bad input, no driver. The message names the cause; exit status 2.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Ctrl-C, or work whose result nobody wants any more.
class Cancelled : public std::exception {
public:
    const char* what() const noexcept override { return "interrupted"; }
};

} // namespace cllab
