// TODO(get-unit-idx): write the kernel `get_unit_idx`. Its one argument points to ints in global memory,
// one for each work-item. Work-item i stores i in element i.
// BEGIN SOLUTION
__kernel void get_unit_idx(__global int* out) {
    size_t i = get_global_id(0);
    out[i] = (int)i;
}
// END SOLUTION
