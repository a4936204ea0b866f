find_program(KNOBS_PYTHON python3)
if(KNOBS_PYTHON)
  knobs_shell_tests(layers_test.sh ${PROJECT_SOURCE_DIR} layers layers_refuse_mistakes)
endif()

# Every symbol of the libraries is in the versioned namespace.
add_test(NAME versioned_symbols COMMAND ${CMAKE_NM} -C $<TARGET_FILE:knobs_core> $<TARGET_FILE:knobs>)
set_tests_properties(versioned_symbols PROPERTIES
  PASS_REGULAR_EXPRESSION "knobs::v[0-9_]+::" FAIL_REGULAR_EXPRESSION "knobs::[^v]")

if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  knobs_refusal_test(refuses_unlocked_access ${CMAKE_CURRENT_SOURCE_DIR}/unlocked.cc
    UNLOCKED ${CMAKE_CXX_STANDARD} -Wthread-safety -Wthread-safety-beta
    -I${PROJECT_SOURCE_DIR}/src)
endif()
