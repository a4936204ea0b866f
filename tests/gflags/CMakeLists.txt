add_executable(gflags_tests adoption_test.cc mirror_test.cc)
target_link_libraries(gflags_tests PRIVATE knobs::gflags test_support)
set_target_properties(gflags_tests PROPERTIES UNITY_BUILD ON)
gtest_discover_tests(gflags_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

add_executable(old_program old_program.cc)
target_link_libraries(old_program PRIVATE knobs::gflags)
knobs_python_test(gflags_before_and_after python3 before_and_after_test.py
  $<TARGET_FILE:old_program>)
