__kernel void triple(__global int* values, const uint count) {
    for (size_t i = get_global_id(0); i < count; i += get_global_size(0)) {
        values[i] *= 3;
    }
}
