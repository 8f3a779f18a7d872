__kernel void hello(__global char* restrict text) {
    vstore8((char8)('H', 'e', 'l', 'l', 'o', ',', ' ', 'W'), 0, text);
    vstore4((char4)('o', 'r', 'l', 'd'), 2, text);
    vstore2((char2)('!', '\0'), 6, text);
}
