// Turns the .cases files into the suite's C source, and into the catalogue that cllab reads.
//
//   cllab-conform-generate ROOT C_FILE CATALOGUE CASES...
#include "conform/c_source.hpp"
#include "conform/directives.hpp"

#include <cstdio>

int main(int argc, char** argv) {
    using namespace cllab;
    constexpr int first_input = 4;
    if (argc <= first_input) {
        std::fputs("usage: cllab-conform-generate ROOT C_FILE CATALOGUE CASES...\n", stderr);
        return 2;
    }
    try {
        std::string text;
        for (int i = first_input; i < argc; ++i) {
            text += read_file(argv[i]) + "\n";
        }
        const std::string expanded = conform::expand_cases(text, argv[1]);
        write_file(argv[2], conform::suite_source(conform::parse_catalogue(expanded)));
        write_file(argv[3], expanded);
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error in the driver cases: %s\n", error.what());
        return 1;
    }
}
