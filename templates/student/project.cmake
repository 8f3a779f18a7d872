# Gives ctest a test for each task, run by the installed cllab. There is nothing to build.
cmake_minimum_required(VERSION 3.22)
project(labs LANGUAGES NONE)

find_program(CLLAB_PROGRAM cllab REQUIRED)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
file(CREATE_LINK "${CLLAB_PROGRAM}" "${PROJECT_BINARY_DIR}/bin/cllab" SYMBOLIC)

enable_testing()
include(cmake/labs.cmake)
