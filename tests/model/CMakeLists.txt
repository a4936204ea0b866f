# Derived defaults need KNOBS_OPTION, and a fresh reading needs a process that
# has never used its options. So this test is a program of its own.
add_executable(model_tests fresh_reading_test.cc)
target_link_libraries(model_tests PRIVATE test_support)
add_test(NAME fresh_reading COMMAND model_tests --gtest_brief=1)
