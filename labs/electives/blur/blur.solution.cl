// Each kernel runs in work-groups of 8 x 8, so some work-items lie beyond the picture's edges.

// TODO(mirror): flip the picture from left to right.
__kernel void mirror(__global const uchar* in, __global uchar* out, int width, int height) {
    // BEGIN SOLUTION
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        out[y * width + x] = in[y * width + (width - 1 - x)];
    }
    // END SOLUTION
}

// TODO(clamped): make each pixel the mean of the 3 x 3 pixels around it, rounded down. A neighbour
// beyond an edge counts as the nearest pixel of the picture.
__kernel void blur_clamped(__global const uchar* in, __global uchar* out, int width, int height) {
    // BEGIN SOLUTION
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        int sum = 0;
        for (int dy = -1; dy <= 1; ++dy) {
            for (int dx = -1; dx <= 1; ++dx) {
                const int column = clamp(x + dx, 0, width - 1);
                const int row = clamp(y + dy, 0, height - 1);
                sum += in[row * width + column];
            }
        }
        out[y * width + x] = sum / 9;
    }
    // END SOLUTION
}

// TODO(cropped): make each pixel the mean, rounded down, of the square that reaches `radius` pixels
// to each side of it. What lies beyond an edge is left out, of the sum and of the count.
__kernel void blur_cropped(__global const uchar* in, __global uchar* out, int width, int height, int radius) {
    // BEGIN SOLUTION
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    if (x < width && y < height) {
        int sum = 0;
        int count = 0;
        for (int row = y - radius; row <= y + radius; ++row) {
            for (int column = x - radius; column <= x + radius; ++column) {
                if (row >= 0 && row < height && column >= 0 && column < width) {
                    sum += in[row * width + column];
                    ++count;
                }
            }
        }
        out[y * width + x] = sum / count;
    }
    // END SOLUTION
}
