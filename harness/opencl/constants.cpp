#include "opencl/constants.hpp"

#include "opencl/api.hpp"

#include <cstdio>

namespace cllab::opencl {
namespace {

constexpr Constant constant_table[] = {
#define CLLAB_VALUE(group, name) {#group, #name, name},
#define CLLAB_FLAG(group, name) {#group, #name, name, true},
#define CLLAB_QUERY(group, name, type) {#group, #name, name, false, #type, sizeof(type)},
#define CLLAB_QUERY_ARRAY(group, name, type) {#group, #name, name, false, #type, sizeof(type), true},
#include "opencl/constants.def"
};

std::string unnamed(std::int64_t value) {
    if (value < 16) {
        return std::to_string(value);
    }
    char text[24];
    std::snprintf(text, sizeof text, "0x%llx", static_cast<unsigned long long>(value));
    return text;
}

} // namespace

std::span<const Constant> constants() {
    return constant_table;
}

const Constant* find_constant(std::string_view name) {
    for (const Constant& constant : constant_table) {
        if (constant.name == name) {
            return &constant;
        }
    }
    return nullptr;
}

const Constant* find_constant(std::string_view group, std::int64_t value) {
    for (const Constant& constant : constant_table) {
        if (constant.value == value && constant.group == group) {
            return &constant;
        }
    }
    return nullptr;
}

std::string constant_name(std::string_view group, std::int64_t value) {
    if (const Constant* exact = find_constant(group, value)) {
        return std::string(exact->name);
    }
    std::string names;
    for (const Constant& flag : constant_table) {
        if (flag.is_flag && flag.group == group && flag.value != 0 && (value & flag.value) == flag.value) {
            names.append(names.empty() ? "" : " | ").append(flag.name);
            value &= ~flag.value;
        }
    }
    if (value != 0 || names.empty()) {
        names.append(names.empty() ? "" : " | ").append(unnamed(value));
    }
    return names;
}

std::string error_name(std::int64_t code) {
    return constant_name("error", code);
}

} // namespace cllab::opencl
