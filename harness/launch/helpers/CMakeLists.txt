cllab_helper(cllab-keeper keeper.cpp)
cllab_helper(cllab-warden warden.cpp)
cllab_helper(cllab-list-devices list_devices.cpp)
target_link_libraries(cllab-list-devices PRIVATE OpenCL::Headers ${CMAKE_DL_LIBS})
foreach(helper cllab-keeper cllab-warden cllab-list-devices)
    # They use the C library alone: the keeper and the warden to start fast, the other so that it loads any driver.
    target_compile_options(${helper} PRIVATE -fno-exceptions -fno-sanitize=all)
    target_link_options(${helper} PRIVATE -Wl,--as-needed -fno-sanitize=all)
endforeach()
