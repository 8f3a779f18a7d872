kernel void hello(global char* s) {
    constant char* p = "Hello, World!";
    while ((*s++ = *p++) != 0) {
    }
}
