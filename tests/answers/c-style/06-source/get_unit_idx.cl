kernel void get_unit_idx(global int* p) {
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    *(p + i) = i;
}
