#pragma once

#include "probe/call.hpp"

#include <map>

namespace cllab::probe {

// What the layer track_objects knows. The probe's own calls must touch live objects only.

/// Whether the program holds a reference to this object.
bool is_held(opencl::Object kind, Word handle);
/// A kernel's arguments that are memory objects which the program holds, by index.
std::map<cl_uint, Word> memory_arguments(Word kernel);
bool has_open_user_events();
/// While a user event is not complete or a profile holds commands back, waiting for a queue might never end.
bool may_wait();
/// Waits for every queue that the program holds, if that is safe.
void finish_queues();

} // namespace cllab::probe
