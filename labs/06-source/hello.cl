// TODO(hello): write the kernel `hello`. Its one argument points to 16 chars in global memory, and one
// work-item runs it. Store the 13 characters of "Hello, World!" and a closing '\0'. Leave the rest alone.
// Your code goes here.
