#define N 8
kernel void mirror(global int* a, constant int* w, global int* b) {
    local int t[N];
    t[N - 1 - get_local_id(0)] = a[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    b[get_global_id(0)] = t[get_local_id(0)] * w[get_local_id(0)];
}
