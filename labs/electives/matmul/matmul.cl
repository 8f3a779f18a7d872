// Matrices are stored row after row. Each kernel runs in work-groups of TILE x TILE, and no size need be
// a multiple of TILE.
#define TILE 8

// TODO(naive): c = a * b, where a is m x k, b is k x n and c is m x n. The work-item's global id 0 is
// its column of c, and global id 1 its row.
__kernel void multiply_naive(__global const float* a, __global const float* b, __global float* c, int m, int n,
                             int k) {
    // Your code goes here.
}

// TODO(transpose): `in` is rows x columns; make `out`, which is columns x rows, by way of a tile in
// local memory. Global id 0 is a column of `in`, and global id 1 a row.
__kernel void transpose(__global const float* in, __global float* out, int rows, int columns) {
    // Your code goes here.
}

// TODO(tiled): the same product as multiply_naive, with at most a quarter of its loads from global memory.
__kernel void multiply_tiled(__global const float* a, __global const float* b, __global float* c, int m, int n,
                             int k) {
    // Your code goes here.
}
