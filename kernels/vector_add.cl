// Each work-item adds one pair of elements.
__kernel void vector_add(__global const int* a, __global const int* b, __global int* sums) {
    size_t i = get_global_id(0);
    sums[i] = a[i] + b[i];
}
