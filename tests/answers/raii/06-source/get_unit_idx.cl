size_t me(void) {
    return get_global_id(0);
}

__kernel void get_unit_idx(__global int* restrict indexes) {
    indexes[me()] = convert_int((uint)me());
}
