int opposite(__local const int* tile, size_t place) {
    return tile[get_local_size(0) - 1 - place];
}

__kernel __attribute__((reqd_work_group_size(8, 1, 1)))
void mirror(__global const int* restrict in, __constant const int* weights, __global int* restrict out) {
    __local int tile[8];
    const size_t place = get_local_id(0);
    const size_t start = 8 * get_group_id(0);
    tile[place] = in[start + place];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[start + place] = weights[place] * opposite(tile, place);
}
