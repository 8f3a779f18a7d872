#include "support/installation.hpp"

#include "support/error.hpp"
#include "support/text.hpp"

#include <cstdlib>
#include <unistd.h>

namespace cllab {
namespace {

fs::path find_prefix() {
    const fs::path program = fs::read_symlink("/proc/self/exe");
    for (fs::path folder = program.parent_path(); folder != folder.root_path();
         folder = folder.parent_path()) {
        if (fs::is_directory(folder / "lib/cllab")) {
            return folder;
        }
    }
    throw Error("this copy of cllab is incomplete: there is no lib/cllab near " + program.string());
}

const fs::path& installation_prefix() {
    static const fs::path prefix = find_prefix();
    return prefix;
}

} // namespace

fs::path cllab_program() {
    return installation_prefix() / "bin/cllab";
}

fs::path private_dir() {
    return installation_prefix() / "lib/cllab";
}

fs::path data_dir() {
    return fs::weakly_canonical(installation_prefix() / "share/cllab");
}

fs::path cache_dir() {
    const std::string chosen = environment("XDG_CACHE_HOME");
    return fs::absolute(chosen.empty() ? environment("HOME") + "/.cache" : chosen) / "cllab";
}

std::unique_ptr<ScratchDir> lend_driver_cache() {
    fs::path nearest = cache_dir().parent_path() / "pocl";
    while (::access(nearest.c_str(), F_OK) != 0 && nearest.has_relative_path()) {
        nearest = nearest.parent_path();
    }
    if (!environment("POCL_CACHE_DIR").empty() || ::access(nearest.c_str(), W_OK) == 0) {
        return nullptr;
    }
    auto cache = std::make_unique<ScratchDir>();
    ::setenv("POCL_CACHE_DIR", cache->path().c_str(), 1);
    return cache;
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

std::optional<fs::path> find_program(const std::string& name) {
    const auto runnable = [](const fs::path& path) {
        std::error_code ignored;
        return fs::is_regular_file(path, ignored) && ::access(path.c_str(), X_OK) == 0;
    };
    if (contains(name, "/")) {
        return runnable(name) ? std::optional(fs::absolute(name)) : std::nullopt;
    }
    const std::string search = environment("PATH");
    for (const std::string_view folder : split(search, ":")) {
        if (const fs::path path = fs::path(folder) / name; runnable(path)) {
            return fs::absolute(path);
        }
    }
    return std::nullopt;
}

} // namespace cllab
