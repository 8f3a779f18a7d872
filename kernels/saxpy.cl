// "Single-precision a times x plus y". Each work-item handles one element.
__kernel void saxpy(float a, __global const float* x, __global const float* y, __global float* out) {
    size_t i = get_global_id(0);
    out[i] = a * x[i] + y[i];
}
