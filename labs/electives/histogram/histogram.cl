// The host has set every output to 0. Work-groups have 64 work-items, so some may have no value.

// TODO(count): add to *found the number of values that are at least `threshold`.
// There is a work-item for each value.
__kernel void count_high(__global const int* values, __global int* found, int count, int threshold) {
    // Your code goes here.
}

// TODO(select): copy the values that are at least `threshold` to the start of `chosen`, in any order
// and without gaps, and count them in *found. There is a work-item for each value.
__kernel void select_high(__global const int* values, __global int* found, __global int* chosen, int count,
                          int threshold) {
    // Your code goes here.
}

// TODO(global): count in bins[v] how often the value v occurs. Ignore a value that has no bin: one
// below 0, or from `bin_count` up. There is a work-item for each value.
__kernel void histogram_global(__global const int* values, __global int* bins, int count, int bin_count) {
    // Your code goes here.
}

// TODO(per-group): the same histogram, with far fewer work-items than values. Count in `group_bins`,
// which has `bin_count` ints, and then add those to `bins`. There may be more bins than work-items.
__kernel void histogram_local(__global const int* values, __global int* bins, int count, int bin_count,
                              __local int* group_bins) {
    // Your code goes here.
}
