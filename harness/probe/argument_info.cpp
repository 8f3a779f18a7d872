// Some drivers keep a kernel's signature only when asked at build time. This asks, and hides that
// it did from a program that reads its options back.
#include "probe/layers.hpp"
#include "probe/memory.hpp"
#include "trace/call.hpp"

#include <map>

namespace cllab::probe {
namespace {

constexpr std::string_view argument_info_option = "-cl-kernel-arg-info";

struct ProgramOptions {
    std::mutex mutex;
    std::map<Word, std::string> as_given;
};

ProgramOptions& program_options() {
    static auto* const options = new ProgramOptions;
    return *options;
}

void build_with_argument_info(Call& call, Chain next) {
    const Word address = call.get("options");
    const std::string_view seen = address == 0 ? std::string_view("", 1) : readable_until_zero(address, 1, 1);
    if (!seen.ends_with('\0')) {
        return next(call);
    }
    const std::string given(trace::text_of(seen));
    const std::string options = std::string(argument_info_option) + (given.empty() ? "" : " ") + given;
    if (given.find(argument_info_option) == std::string::npos) {
        call.set("options", options.c_str());
    }
    {
        const std::lock_guard lock(program_options().mutex);
        program_options().as_given[call.get("program")] = given;
    }
    next(call);
}

void answer_options_as_given(Call& call, Chain next) {
    const std::string reported = next.query(Fn::clGetProgramBuildInfo, call.get("program"),
                                            call.get("device"), CL_PROGRAM_BUILD_OPTIONS);
    std::unique_lock lock(program_options().mutex);
    const auto given = program_options().as_given.find(call.get("program"));
    if (reported.find(argument_info_option) == std::string::npos ||
        given == program_options().as_given.end()) {
        lock.unlock();
        return next(call);
    }
    answer_query(call, trace::Origin::driver, {given->second.c_str(), given->second.size() + 1});
}

} // namespace

void add_argument_info(Call& call, Chain next) {
    if (call.function == Fn::clBuildProgram || call.function == Fn::clCompileProgram) {
        build_with_argument_info(call, next);
    } else if (call.function == Fn::clGetProgramBuildInfo &&
               call.get("param_name") == CL_PROGRAM_BUILD_OPTIONS) {
        answer_options_as_given(call, next);
    } else {
        next(call);
    }
}

} // namespace cllab::probe
