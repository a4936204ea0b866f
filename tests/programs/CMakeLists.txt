add_executable(hot_path_test hot_path_test.cc)
target_link_libraries(hot_path_test PRIVATE knobs::knobs GTest::gtest_main)
target_include_directories(hot_path_test PRIVATE ${PROJECT_SOURCE_DIR}/src)
add_test(NAME hot_path COMMAND hot_path_test)

add_executable(leaky_test leaky_test.cc)
target_link_libraries(leaky_test PRIVATE knobs::testing_main)
foreach(program bad_definition bad_enum bad_literal every_type first_use many_options
    parent required_option)
  add_executable(${program} ${program}.cc)
  target_link_libraries(${program} PRIVATE knobs::knobs)
endforeach()

knobs_shell_tests(programs_test.sh ${CMAKE_CURRENT_BINARY_DIR}
  leak_check all_values testing_main bash_completion bad_definitions check_of_a_default first_use)

# An emulated program cannot start another.
if(NOT CMAKE_CROSSCOMPILING)
  knobs_shell_tests(programs_test.sh ${CMAKE_CURRENT_BINARY_DIR} child_processes)
  knobs_python_with(selenium python)
  knobs_python_test(status_page ${python} status_page_test.py $<TARGET_FILE:many_options>)
endif()

knobs_python_with(jsonschema validator)
knobs_shell_tests(programs_test.sh ${CMAKE_CURRENT_BINARY_DIR} json_schema)
if(validator_found)
  set_property(TEST json_schema APPEND PROPERTY ENVIRONMENT PYTHON=${validator})
else()
  message(WARNING "The json_schema test is off: Python has no jsonschema.")
  set_property(TEST json_schema PROPERTY DISABLED ON)
endif()

knobs_shell_tests(programs_test.sh ${CMAKE_CURRENT_BINARY_DIR} markdown)
find_program(CMARK_GFM cmark-gfm NO_CMAKE_FIND_ROOT_PATH)
if(NOT CMARK_GFM)
  message(WARNING "The markdown test is off: cmark-gfm is not installed.")
  set_property(TEST markdown PROPERTY DISABLED ON)
endif()
