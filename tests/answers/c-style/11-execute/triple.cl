kernel void triple(global int* v, uint n) {
    uint i = get_global_id(0);
    if (i >= n)
        return;
    v[i] += v[i] + v[i];
}
