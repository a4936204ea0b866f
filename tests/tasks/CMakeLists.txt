if(CMAKE_CXX_STANDARD EQUAL 17)
  set(CMAKE_CXX_STANDARD 20)
endif()

add_executable(coroutine_test coroutine_test.cc)
target_link_libraries(coroutine_test PRIVATE knobs::core GTest::gtest_main)
add_test(NAME coroutines COMMAND coroutine_test)

add_compile_options(-O2)
add_executable(tasks_in_program main.cc moving_tasks.cc)
target_link_libraries(tasks_in_program PRIVATE knobs::core)
add_library(moving_tasks SHARED moving_tasks.cc)
target_link_libraries(moving_tasks PRIVATE knobs::core)
add_executable(tasks_in_library main.cc)
target_link_libraries(tasks_in_library PRIVATE moving_tasks)
foreach(program tasks_in_program tasks_in_library)
  add_test(NAME ${program} COMMAND ${program})
endforeach()

if(WIN32)
  return()
endif()

# A plugin's thread-locals are at a fixed place only if glibc has room for them.
add_executable(tasks_in_plugin plugin_host.cc)
target_link_libraries(tasks_in_plugin PRIVATE ${CMAKE_DL_LIBS})
foreach(room 0 4096)
  add_test(NAME tasks_in_plugin_${room} COMMAND tasks_in_plugin $<TARGET_FILE:moving_tasks>)
  set_property(TEST tasks_in_plugin_${room}
    PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.rtld.optional_static_tls=${room})
endforeach()
