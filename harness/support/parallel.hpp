#pragma once

#include <cstddef>
#include <functional>

namespace cllab {

/// The processors that this process may use.
unsigned processor_count();

/// Calls `work(i)` for each i below `count`, on up to `jobs` threads, starting them in order.
/// The first exception stops further calls and is thrown again here.
void parallel_for(std::size_t count, unsigned jobs, const std::function<void(std::size_t)>& work);

} // namespace cllab
