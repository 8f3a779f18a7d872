// Kernels to launch in different ways.

// A task: one work-item writes the whole text, with its closing zero.
__kernel void hello(__global char* text) {
    vstore8((char8)('H', 'e', 'l', 'l', 'o', ',', ' ', 'W'), 0, text);
    vstore4((char4)('o', 'r', 'l', 'd'), 0, text + 8);
    vstore2((char2)('!', 0), 0, text + 12);
}

// The rest work on two 4x4 arrays, stored row by row. They add column 0, subtract column 1,
// multiply column 2 and divide column 3.

// Data-parallel: each of four work-items does all four operations, on a row of its own.
__kernel void whole_row(__global const float* a, __global const float* b, __global float* table) {
    size_t i = 4 * get_global_id(0);
    table[i] = a[i] + b[i];
    table[i + 1] = a[i + 1] - b[i + 1];
    table[i + 2] = a[i + 2] * b[i + 2];
    table[i + 3] = a[i + 3] / b[i + 3];
}

// Task-parallel: each of four tasks does one operation, on a column of its own.
__kernel void add_column(__global const float* a, __global const float* b, __global float* column) {
    for (int row = 0; row < 4; ++row) {
        column[row] = a[4 * row] + b[4 * row];
    }
}

__kernel void subtract_column(__global const float* a, __global const float* b, __global float* column) {
    for (int row = 0; row < 4; ++row) {
        column[row] = a[4 * row + 1] - b[4 * row + 1];
    }
}

__kernel void multiply_column(__global const float* a, __global const float* b, __global float* column) {
    for (int row = 0; row < 4; ++row) {
        column[row] = a[4 * row + 2] * b[4 * row + 2];
    }
}

__kernel void divide_column(__global const float* a, __global const float* b, __global float* column) {
    for (int row = 0; row < 4; ++row) {
        column[row] = a[4 * row + 3] / b[4 * row + 3];
    }
}

// A fifth task puts the four columns side by side.
__kernel void gather(__global const float* sums, __global const float* differences,
                     __global const float* products, __global const float* quotients, __global float* table) {
    for (int row = 0; row < 4; ++row) {
        table[4 * row] = sums[row];
        table[4 * row + 1] = differences[row];
        table[4 * row + 2] = products[row];
        table[4 * row + 3] = quotients[row];
    }
}
