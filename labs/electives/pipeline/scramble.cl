// Given: some work to do on each value, in place. Every task has a kernel of its own, so that a report
// can tell their launches apart.
void scramble(__global uint* values, int rounds) {
    uint value = values[get_global_id(0)];
    for (int i = 0; i < rounds; ++i) {
        value = (value ^ (value >> 15)) * 69069 + 1;
    }
    values[get_global_id(0)] = value;
}

__kernel void handoff(__global uint* values, int rounds) { scramble(values, rounds); }
__kernel void overlap(__global uint* values, int rounds) { scramble(values, rounds); }
__kernel void reuse(__global uint* values, int rounds) { scramble(values, rounds); }
