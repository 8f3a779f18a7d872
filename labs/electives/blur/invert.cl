// Given: the negative of a picture. Work-item (x, y) makes the pixel in column x of row y.
__kernel void invert(__global const uchar* in, __global uchar* out, int width, int height) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        out[y * width + x] = 255 - in[y * width + x];
    }
}
