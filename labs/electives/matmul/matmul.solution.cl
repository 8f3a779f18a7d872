// Matrices are stored row after row. Each kernel runs in work-groups of TILE x TILE, and no size need be
// a multiple of TILE.
#define TILE 8

// TODO(naive): c = a * b, where a is m x k, b is k x n and c is m x n. The work-item's global id 0 is
// its column of c, and global id 1 its row.
__kernel void multiply_naive(__global const float* a, __global const float* b, __global float* c, int m, int n,
                             int k) {
    // BEGIN SOLUTION
    const int column = get_global_id(0);
    const int row = get_global_id(1);
    if (row < m && column < n) {
        float sum = 0;
        for (int i = 0; i < k; ++i) {
            sum += a[row * k + i] * b[i * n + column];
        }
        c[row * n + column] = sum;
    }
    // END SOLUTION
}

// TODO(transpose): `in` is rows x columns; make `out`, which is columns x rows, by way of a tile in
// local memory. Global id 0 is a column of `in`, and global id 1 a row.
__kernel void transpose(__global const float* in, __global float* out, int rows, int columns) {
    // BEGIN SOLUTION
    __local float tile[TILE][TILE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int left = get_group_id(0) * TILE;
    const int top = get_group_id(1) * TILE;
    if (top + y < rows && left + x < columns) {
        tile[y][x] = in[(top + y) * columns + left + x];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (left + y < columns && top + x < rows) {
        out[(left + y) * rows + top + x] = tile[x][y];
    }
    // END SOLUTION
}

// TODO(tiled): the same product as multiply_naive, with at most a quarter of its loads from global memory.
__kernel void multiply_tiled(__global const float* a, __global const float* b, __global float* c, int m, int n,
                             int k) {
    // BEGIN SOLUTION
    __local float a_tile[TILE][TILE];
    __local float b_tile[TILE][TILE];
    const int x = get_local_id(0);
    const int y = get_local_id(1);
    const int column = get_global_id(0);
    const int row = get_global_id(1);

    float sum = 0;
    for (int start = 0; start < k; start += TILE) {
        a_tile[y][x] = 0;
        b_tile[y][x] = 0;
        if (row < m && start + x < k) {
            a_tile[y][x] = a[row * k + start + x];
        }
        if (start + y < k && column < n) {
            b_tile[y][x] = b[(start + y) * n + column];
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int i = 0; i < TILE; ++i) {
            sum += a_tile[y][i] * b_tile[i][x];
        }
        // Nobody may load the next tiles while somebody still reads these.
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (row < m && column < n) {
        c[row * n + column] = sum;
    }
    // END SOLUTION
}
