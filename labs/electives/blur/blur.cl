// Each kernel runs in work-groups of 8 x 8, so some work-items lie beyond the picture's edges.

// TODO(mirror): flip the picture from left to right.
__kernel void mirror(__global const uchar* in, __global uchar* out, int width, int height) {
    // Your code goes here.
}

// TODO(clamped): make each pixel the mean of the 3 x 3 pixels around it, rounded down. A neighbour
// beyond an edge counts as the nearest pixel of the picture.
__kernel void blur_clamped(__global const uchar* in, __global uchar* out, int width, int height) {
    // Your code goes here.
}

// TODO(cropped): make each pixel the mean, rounded down, of the square that reaches `radius` pixels
// to each side of it. What lies beyond an edge is left out, of the sum and of the count.
__kernel void blur_cropped(__global const uchar* in, __global uchar* out, int width, int height, int radius) {
    // Your code goes here.
}
