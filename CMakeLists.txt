cmake_minimum_required(VERSION 3.22)
project(cllab VERSION 1.0.0 DESCRIPTION "Learn OpenCL, grade it, and check a driver" LANGUAGES CXX)

option(CLLAB_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
    # -O1 compiles in two thirds of the time of -O2, and a student waits for the first build.
    set(CMAKE_BUILD_TYPE Quick CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_QUICK "-O1")
option(CMAKE_UNITY_BUILD "Compile the files of a folder together" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "Files per unit; 0 is a whole folder, which builds soonest")
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers $<$<BOOL:${CLLAB_WERROR}>:-Werror>)
# In a unity build g++ takes each included .cpp file for a header, and warns of its private types.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)

# The build folder has the layout of an installed copy, so cllab finds its parts the same way in both.
set(CLLAB_PRIVATE_DIR "${PROJECT_BINARY_DIR}/lib/cllab")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/share/cllab" SYMBOLIC)

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
enable_testing()
add_subdirectory(harness)
include(cmake/labs.cmake)
include(cmake/install.cmake)
# A student kit comes without tests.
if(EXISTS "${PROJECT_SOURCE_DIR}/tests/CMakeLists.txt")
    add_subdirectory(tests)
endif()
