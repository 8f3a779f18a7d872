#define PAIR(f) (100 * f(1) + f(0))
kernel void locate(global int* a, global int* b, global int* c) {
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    a[i] = PAIR(get_global_id), b[i] = PAIR(get_group_id), c[i] = PAIR(get_local_id);
}
