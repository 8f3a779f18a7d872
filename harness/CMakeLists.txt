# Includes point up this list, never down.
cllab_library(support fmt::fmt Threads::Threads)
cllab_library(opencl OpenCL::Headers)
cllab_library(trace cllab_opencl)
add_subdirectory(probe)
cllab_library(launch cllab_support cllab_trace elfutils::dw ${CMAKE_DL_LIBS})
target_compile_definitions(cllab_launch PRIVATE
    CLLAB_OPENCL_INCLUDE_DIR="${CLLAB_OPENCL_INCLUDE_DIR}" CLLAB_OPENCL_LIBRARY_DIR="${CLLAB_OPENCL_LIBRARY_DIR}")
add_subdirectory(launch/helpers)
cllab_library(rules cllab_launch)
cllab_library(course cllab_rules Iconv::Iconv)
target_include_directories(cllab_course SYSTEM PRIVATE ${CLLAB_TOML_INCLUDE_DIR})
cllab_library(deep cllab_course)
cllab_library(conform cllab_course)
cllab_library(grading cllab_course nlohmann_json::nlohmann_json LibArchive::LibArchive)
target_compile_definitions(cllab_grading PRIVATE CLLAB_TOML_INCLUDE_DIR="${CLLAB_TOML_INCLUDE_DIR}")
cllab_library(report cllab_course nlohmann_json::nlohmann_json)
target_link_libraries(cllab_report PUBLIC cllab_conform cllab_grading)

cllab_sources(commands cli)
add_executable(cllab ${commands})
target_link_libraries(cllab PRIVATE cllab_deep cllab_report CLI11::CLI11)
set_target_properties(cllab PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# CLI11 is slow to compile, so the one file that includes it stays apart and unoptimised.
set_source_files_properties(cli/main.cpp PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O0 COMPILE_DEFINITIONS CLLAB_VERSION="${PROJECT_VERSION}")
add_dependencies(cllab cllab-probe cllab-keeper cllab-warden cllab-list-devices cllab-try-driver)
install(TARGETS cllab RUNTIME_DEPENDENCY_SET cllab_needs RUNTIME DESTINATION bin)
add_subdirectory(conform/suite)
