// Kernels with every kind of parameter.

// Each work-group adds up its own elements. `scratch` needs one int for each work-item of a group.
__kernel void group_sum(__global const int* values, __global int* sums, __local int* scratch) {
    scratch[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        int sum = 0;
        for (size_t i = 0; i < get_local_size(0); ++i) {
            sum += scratch[i];
        }
        sums[get_group_id(0)] = sum;
    }
}

// One step of Horner's rule. A launch for each coefficient evaluates a polynomial at every x.
__kernel void horner_step(__global const int* x, __global int* totals, int coefficient) {
    size_t i = get_global_id(0);
    totals[i] = totals[i] * x[i] + coefficient;
}

__kernel void twice(__global int* values) {
    values[get_global_id(0)] *= 2;
}

__kernel void scale(__global float* values, float factor) {
    values[get_global_id(0)] *= factor;
}

__kernel void shift(__global int* values, int amount) {
    values[get_global_id(0)] += amount;
}
