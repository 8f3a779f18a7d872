#include "launch/oclgrind.hpp"

#include "launch/probed_run.hpp"
#include "support/error.hpp"
#include "support/installation.hpp"
#include "support/text.hpp"

namespace cllab::launch {
namespace {

/// Whatever the locale groups digits with is passed over.
std::uint64_t number_among(std::string_view text) {
    std::uint64_t number = 0;
    for (const char letter : text) {
        number = letter >= '0' && letter <= '9' ? 10 * number + (letter - '0') : number;
    }
    return number;
}

/// The bytes that one vloadN or vstoreN moves, from its mangled name: "_Z6vload4mPU3AS1Kf()".
std::uint64_t vector_bytes(std::string_view function) {
    const std::string_view name = function.substr(function.find('v'));
    const std::uint64_t lanes =
        std::max<std::uint64_t>(number_among(name.substr(0, name.find_first_of("DPm"))), 1);
    const char type = function[function.rfind('(') - 1];
    const std::string_view letter(&type, 1);
    const std::uint64_t element = contains(name, "half") || contains("st", letter) ? 2
                                  : contains("ach", letter)                        ? 1
                                  : contains("lmd", letter)                        ? 8
                                                                                   : 4;
    return lanes * element;
}

void count_instruction(LaunchCounts& counts, std::uint64_t times, std::string_view what) {
    const bool is_call = what.starts_with("call _Z") && what.ends_with("()");
    const bool global = contains(what, "U3AS1") || contains(what, "U3AS2");
    if (what.starts_with("load global") || what.starts_with("load constant")) {
        counts.global_loads += times;
        counts.loaded_bytes += number_among(what);
    } else if (what.starts_with("store global")) {
        counts.global_stores += times;
        counts.stored_bytes += number_among(what);
    } else if (is_call && global && contains(what, "vload")) {
        counts.global_loads += times;
        counts.loaded_bytes += times * vector_bytes(what);
    } else if (is_call && global && contains(what, "vstore")) {
        counts.global_stores += times;
        counts.stored_bytes += times * vector_bytes(what);
    } else if (what.starts_with("store local") ||
               (is_call && contains(what, "vstore") && contains(what, "U3AS3")) ||
               (is_call && contains(what, "copyPU3AS3"))) {
        counts.local_stores += times;
    } else if (is_call && (contains(what, "atomic_") || contains(what, "atom_"))) {
        (global ? counts.global_atomics : counts.local_atomics) += times;
    } else if (is_call && contains(what, "barrier")) {
        counts.barriers += times;
    }
}

} // namespace

std::optional<fs::path> find_oclgrind() {
    std::vector<fs::path> candidates;
    if (const std::string chosen = environment("CLLAB_OCLGRIND"); !chosen.empty()) {
        candidates = {chosen};
    } else if (const auto wrapper = find_program("oclgrind")) {
        const fs::path prefix = fs::weakly_canonical(*wrapper).parent_path().parent_path();
        for (const char* folder : {"lib/oclgrind", "lib", "lib64"}) {
            candidates.push_back(prefix / folder / "liboclgrind-rt-icd.so");
        }
    }
    for (const fs::path& library : candidates) {
        if (std::error_code ignored; fs::is_regular_file(library, ignored)) {
            return library;
        }
    }
    return std::nullopt;
}

Command with_oclgrind(Command command, trace::Plan plan, const OclgrindOptions& options) {
    const std::optional<fs::path> library = find_oclgrind();
    if (!library) {
        throw Error("Oclgrind is not installed; its Debian package is 'oclgrind'");
    }
    // Oclgrind's own wrapper preloads a library, which would stand in front of the probe.
    const fs::path vendors = fs::path(plan.directory) / "vendors";
    write_file(vendors / "oclgrind.icd", library->string() + "\n");
    std::map<std::string, std::string>& variables = command.environment;
    variables["OCL_ICD_VENDORS"] = (vendors / "").string();
    variables["OCL_ICD_FILENAMES"] = "";
    variables["OCLGRIND_DATA_RACES"] = "1";
    variables["OCLGRIND_UNINITIALIZED"] = options.uninitialised ? "1" : "0";
    variables["OCLGRIND_INST_COUNTS"] = options.count_instructions ? "1" : "0";
    // The optimiser removes some faulty accesses, and merges the lines of others.
    variables["OCLGRIND_BUILD_OPTIONS"] = options.count_instructions ? "" : "-cl-opt-disable";
    variables["OCLGRIND_MAX_ERRORS"] = "20000";
    variables["OCLGRIND_NUM_THREADS"] = "1";
    variables["OCLGRIND_QUICK"] = variables["OCLGRIND_INTERACTIVE"] = "0";
    plan.platform = plan.device = -1;
    plan.oclgrind_log = (fs::path(plan.directory) / "oclgrind.log").string();
    return with_probe(std::move(command), plan);
}

std::vector<LaunchCounts> instruction_counts(std::string_view output) {
    constexpr std::string_view heading = "Instructions executed for kernel '";
    std::vector<LaunchCounts> launches;
    bool in_table = false;
    for (const std::string_view line : lines_of(output)) {
        const std::size_t dash = line.find(" - ");
        if (const std::size_t start = line.find(heading); start != std::string_view::npos) {
            const std::string_view rest = line.substr(start + heading.size());
            launches.push_back({std::string(rest.substr(0, rest.find('\'')))});
            in_table = true;
        } else if (in_table && dash != std::string_view::npos) {
            count_instruction(launches.back(), number_among(line.substr(0, dash)), line.substr(dash + 3));
        } else {
            in_table = false;
        }
    }
    return launches;
}

} // namespace cllab::launch
