file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE knobs::knobs knobs::testing GTest::gmock)
target_precompile_headers(unit_tests PRIVATE unit/support.h)
add_test(NAME unit COMMAND unit_tests --gtest_brief=1 --gtest_shuffle --gtest_repeat=3
  --gtest_random_seed=1)
