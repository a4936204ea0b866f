if(WIN32)
  add_compile_options(-include ${CMAKE_CURRENT_SOURCE_DIR}/on_windows.h)
endif()

# A program written against release 1.0, with the files that 1.0 stored for it.
add_executable(release_1_0 release_1_0.cc)
target_link_libraries(release_1_0 PRIVATE knobs::core knobs::knobs knobs::testing)
add_test(NAME release_1_0 COMMAND release_1_0 ${CMAKE_CURRENT_SOURCE_DIR}/stored_by_1_0)

# The same for what release 1.1 added.
add_executable(release_1_1 release_1_1.cc)
target_link_libraries(release_1_1 PRIVATE knobs::core knobs::knobs knobs::testing)
add_test(NAME release_1_1 COMMAND release_1_1 ${CMAKE_CURRENT_SOURCE_DIR}/stored_by_1_1)
