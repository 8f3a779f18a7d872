// TODO(round-up): each work-item multiplies its own element by 3. There will be more work-items
// than `count`, and the spare ones must touch nothing.
__kernel void triple(__global int* values, uint count) {
    // Your code goes here.
}
