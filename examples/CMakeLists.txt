foreach(example jax_style launcher request_server trainer)
  add_executable(${example} ${example}.cc)
  target_link_libraries(${example} PRIVATE knobs::knobs absl::str_format)
endforeach()

add_library(gpu_plugin SHARED gpu_plugin/plugin.cc)
target_link_libraries(gpu_plugin PRIVATE knobs::core)
add_executable(gpu_host gpu_plugin/host.cc)
target_link_libraries(gpu_host PRIVATE gpu_plugin)

if(KNOBS_BUILD_TESTS)
  add_executable(greeting_test greeting_test.cc)
  target_link_libraries(greeting_test PRIVATE knobs::testing)
endif()
