int encode(size_t across, size_t down) {
    return mad24((int)down, 100, (int)across);
}

__kernel void locate(__global int* global_ids, __global int* group_ids, __global int* local_ids) {
    const size_t x = get_global_id(0);
    const size_t y = get_global_id(1);
    const size_t mine = x + y * get_global_size(0);
    local_ids[mine] = encode(x % get_local_size(0), y % get_local_size(1));
    group_ids[mine] = encode(x / get_local_size(0), y / get_local_size(1));
    global_ids[mine] = encode(x, y);
}
