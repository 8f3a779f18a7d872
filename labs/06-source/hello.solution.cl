// TODO(hello): write the kernel `hello`. Its one argument points to 16 chars in global memory, and one
// work-item runs it. Store the 13 characters of "Hello, World!" and a closing '\0'. Leave the rest alone.
// BEGIN SOLUTION
__constant char greeting[] = "Hello, World!";

__kernel void hello(__global char* text) {
    for (size_t i = 0; i < sizeof greeting; ++i) {
        text[i] = greeting[i];
    }
}
// END SOLUTION
