#include "report/junit.hpp"

#include "support/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace cllab::report {
namespace {

std::string junit_case(const JunitSuite& suite, const JunitCase& test) {
    const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}")",
                                          escape_markup(suite.name), escape_markup(test.name));
    if (test.result == JunitCase::Result::passed) {
        return start + "/>\n";
    }
    constexpr std::string_view tags[] = {"", "failure", "error", "skipped"};
    return fmt::format("{0}>\n      <{1} message=\"{2}\">{3}</{1}>\n    </testcase>\n", start,
                       tags[static_cast<int>(test.result)], escape_markup(test.message),
                       escape_markup(test.output));
}

} // namespace

std::string junit_text(const std::vector<JunitSuite>& suites) {
    using Result = JunitCase::Result;
    std::string text = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
    for (const JunitSuite& suite : suites) {
        const auto count = [&](Result result) {
            return std::count_if(suite.cases.begin(), suite.cases.end(),
                                 [&](const JunitCase& test) { return test.result == result; });
        };
        text += fmt::format(
            "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
            escape_markup(suite.name), suite.cases.size(), count(Result::failure), count(Result::error),
            count(Result::skipped));
        for (const JunitCase& test : suite.cases) {
            text += junit_case(suite, test);
        }
        text += "  </testsuite>\n";
    }
    return text + "</testsuites>\n";
}

} // namespace cllab::report
