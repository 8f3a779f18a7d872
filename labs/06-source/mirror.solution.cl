// TODO(spaces): write the kernel `mirror`, which runs in work-groups of 8. Its arguments point to ints:
// `in` (global memory), `weights` (8 of them, in constant memory) and `out` (global memory).
// Each group copies its 8 elements of `in` to an array in local memory, and waits at a barrier. Then the
// work-item at place p of the group stores weights[p] times element 7 - p of that array in its own
// element of `out`.
// BEGIN SOLUTION
#define GROUP_SIZE 8

__kernel void mirror(__global const int* in, __constant int* weights, __global int* out) {
    __local int tile[GROUP_SIZE];           // one for each work-group
    __private size_t i = get_global_id(0);  // one for each work-item
    size_t place = get_local_id(0);         // private too: that is the default

    tile[place] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = weights[place] * tile[GROUP_SIZE - 1 - place];
}
// END SOLUTION
