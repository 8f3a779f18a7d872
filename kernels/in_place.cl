// Four kernels that change an array where it lies. Each work-item handles one element.

__kernel void twice(__global int* values) {
    size_t i = get_global_id(0);
    values[i] = 2 * values[i];
}

__kernel void cube(__global int* values) {
    size_t i = get_global_id(0);
    values[i] = values[i] * values[i] * values[i];
}

__kernel void add_index(__global int* values) {
    size_t i = get_global_id(0);
    values[i] += (int)i;
}

__kernel void magnitude(__global int* values) {
    size_t i = get_global_id(0);
    values[i] = (int)abs(values[i]);
}
