#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace cllab::opencl {

struct Constant {
    std::string_view group;
    std::string_view name;
    std::int64_t value = 0;
    bool is_flag = false;
    // For a query, what it answers:
    std::string_view type = {};
    std::size_t type_size = 0;
    bool is_array = false;
};

std::span<const Constant> constants();
const Constant* find_constant(std::string_view name);
const Constant* find_constant(std::string_view group, std::int64_t value);

/// "CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR", "CL_DEVICE_NAME", or the number where it has no name.
std::string constant_name(std::string_view group, std::int64_t value);
std::string error_name(std::int64_t code);

} // namespace cllab::opencl
