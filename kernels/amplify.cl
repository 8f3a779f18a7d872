// FACTOR is defined nowhere in this file. It comes from the build options, as in -D FACTOR=3.
__kernel void amplify(__global int* values) {
    size_t i = get_global_id(0);
    values[i] *= FACTOR;
}
