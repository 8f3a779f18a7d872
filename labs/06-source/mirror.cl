// TODO(spaces): write the kernel `mirror`, which runs in work-groups of 8. Its arguments point to ints:
// `in` (global memory), `weights` (8 of them, in constant memory) and `out` (global memory).
// Each group copies its 8 elements of `in` to an array in local memory, and waits at a barrier. Then the
// work-item at place p of the group stores weights[p] times element 7 - p of that array in its own
// element of `out`.
// Your code goes here.
