// TODO(grid): a 2-D kernel. Each work-item owns one element of each array, which are stored row by
// row; get_global_size(0) is the length of a row. There it stores its global id, its group's id and
// its local id, each as 100 * (the id in dimension 1) + (the id in dimension 0).
__kernel void locate(__global int* global_ids, __global int* group_ids, __global int* local_ids) {
    // Your code goes here.
}
