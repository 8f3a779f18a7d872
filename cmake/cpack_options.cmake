# Read once for each of CPack's generators. Only the tarball carries the bundled libraries.
if(CPACK_GENERATOR STREQUAL "TGZ")
    list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 build_folder)
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${build_folder}" cllab bundled /)
endif()
