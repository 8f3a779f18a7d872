// The host has set every output to 0. Work-groups have 64 work-items, so some may have no value.

// TODO(count): add to *found the number of values that are at least `threshold`.
// There is a work-item for each value.
__kernel void count_high(__global const int* values, __global int* found, int count, int threshold) {
    // BEGIN SOLUTION
    const int i = get_global_id(0);
    if (i < count) {
        const bool high = values[i] >= threshold;
        if (high) {
            atomic_inc(found);
        }
    }
    // END SOLUTION
}

// TODO(select): copy the values that are at least `threshold` to the start of `chosen`, in any order
// and without gaps, and count them in *found. There is a work-item for each value.
__kernel void select_high(__global const int* values, __global int* found, __global int* chosen, int count,
                          int threshold) {
    // BEGIN SOLUTION
    const int i = get_global_id(0);
    if (i < count) {
        const bool high = values[i] >= threshold;
        if (high) {
            chosen[atomic_inc(found)] = values[i];
        }
    }
    // END SOLUTION
}

// TODO(global): count in bins[v] how often the value v occurs. Ignore a value that has no bin: one
// below 0, or from `bin_count` up. There is a work-item for each value.
__kernel void histogram_global(__global const int* values, __global int* bins, int count, int bin_count) {
    // BEGIN SOLUTION
    const int i = get_global_id(0);
    if (i < count) {
        const int value = values[i];
        if (value >= 0 && value < bin_count) {
            atomic_inc(&bins[value]);
        }
    }
    // END SOLUTION
}

// TODO(per-group): the same histogram, with far fewer work-items than values. Count in `group_bins`,
// which has `bin_count` ints, and then add those to `bins`. There may be more bins than work-items.
__kernel void histogram_local(__global const int* values, __global int* bins, int count, int bin_count,
                              __local int* group_bins) {
    // BEGIN SOLUTION
    for (int bin = get_local_id(0); bin < bin_count; bin += get_local_size(0)) {
        group_bins[bin] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
        const int value = values[i];
        if (value >= 0 && value < bin_count) {
            atomic_inc(&group_bins[value]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int bin = get_local_id(0); bin < bin_count; bin += get_local_size(0)) {
        atomic_add(&bins[bin], group_bins[bin]);
    }
    // END SOLUTION
}
