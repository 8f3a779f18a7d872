#pragma once

#include "conform/results.hpp"
#include "report/text.hpp"

namespace cllab::report {

struct ConformReport {
    const conform::Catalogue& catalogue;
    const conform::Run& run;
    const conform::Verdict& verdict;
    conform::Standard standard;
    std::string device_flag; ///< " --device ...", if the commands in the report need it
};

/// The summary, and then the first `most_failures` failures.
std::string conform_text(const ConformReport& report, std::size_t most_failures, Style style);
std::string conform_junit(const ConformReport& report);

/// "Portable Computing Language, driver 3.1: pthread-haswell"
std::string driver_title(const launch::Device& device);

constexpr std::string_view not_certification =
    "This is a check of a driver's sanity. It is not Khronos certification.";

} // namespace cllab::report
