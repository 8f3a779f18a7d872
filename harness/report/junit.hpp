#pragma once

#include <string>
#include <vector>

namespace cllab::report {

struct JunitCase {
    enum class Result { passed, failure, error, skipped };
    std::string name;
    Result result = Result::passed;
    std::string message;
    std::string output;
};

struct JunitSuite {
    std::string name;
    std::vector<JunitCase> cases;
};

std::string junit_text(const std::vector<JunitSuite>& suites);

} // namespace cllab::report
