# Seeded tests of whole histories. Each needs KNOBS_OPTIONs, or processes, that no
# other test has used, so each is a program of its own. They fork thousands of
# times, which is too slow under an emulator.
set(names fresh_reading)
if(KNOBS_WITH_YAML AND KNOBS_WITH_TOML)
  list(APPEND names secret_leak)
endif()
if(NOT CMAKE_CROSSCOMPILING)
  list(APPEND names file_faults)
endif()
foreach(name ${names})
  add_executable(${name}_test ${name}_test.cc)
  target_link_libraries(${name}_test PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name}_test --gtest_brief=1)
endforeach()

if(TARGET file_faults_test)
  add_executable(fresh_reader fresh_reader.cc)
  target_link_libraries(fresh_reader PRIVATE knobs::knobs)
  target_compile_definitions(file_faults_test PRIVATE FRESH_READER="$<TARGET_FILE:fresh_reader>")
  add_dependencies(file_faults_test fresh_reader)
endif()
