// This does not compile until the build options define LIMIT.
__kernel void cap(__global int* values) {
    size_t i = get_global_id(0);
    values[i] = min(values[i], LIMIT);
}
