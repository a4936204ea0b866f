# Adds each remaining argument, a function in `script`, as a test. See expect.sh.
function(knobs_shell_tests script programs)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  foreach(case ${ARGN})
    add_test(NAME ${case}
      COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${case} ${programs})
    set_tests_properties(${case} PROPERTIES
      ENVIRONMENT "EMULATOR=${emulator};EXE=${CMAKE_EXECUTABLE_SUFFIX}")
  endforeach()
endfunction()

# The first Python on the path may not be the one that has the system's modules.
# This sets `out` to one that has `module`, and `out`_found if there is one.
function(knobs_python_with module out)
  set(${out} python3 PARENT_SCOPE)
  foreach(python python3 /usr/bin/python3)
    execute_process(COMMAND ${python} -c "import ${module}"
      RESULT_VARIABLE missing OUTPUT_QUIET ERROR_QUIET)
    if(NOT missing)
      set(${out} ${python} PARENT_SCOPE)
      set(${out}_found TRUE PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

# The test exits with 77 if it lacks something that it needs.
function(knobs_may_skip name)
  if(NOT KNOBS_TESTS_SKIP_NOTHING)
    set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
  endif()
endfunction()

function(knobs_python_test name python script)
  add_test(NAME ${name} COMMAND ${python} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  knobs_may_skip(${name})
endfunction()

# Adds a test that the compiler refuses the marked lines. See refusal_test.sh.
function(knobs_refusal_test name source section standard)
  set(includes $<TARGET_PROPERTY:unit_tests,INCLUDE_DIRECTORIES>)
  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    set(every_error -ferror-limit=0)
  endif()
  add_test(NAME ${name} COMMAND_EXPAND_LISTS
    COMMAND bash ${PROJECT_SOURCE_DIR}/tests/refusal_test.sh ${source} ${section}
      ${CMAKE_CXX_COMPILER} ${CMAKE_CXX${standard}_STANDARD_COMPILE_OPTION}
      "-I$<JOIN:${includes},;-I>" ${every_error} ${ARGN})
endfunction()

add_library(test_support OBJECT unit/support.cc unit/support_$<IF:$<BOOL:${WIN32}>,windows,posix>.cc)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/src)  # For base/.
target_link_libraries(test_support PUBLIC knobs::knobs knobs::testing GTest::gmock)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.cc)
foreach(format yaml toml ini)
  string(TOUPPER KNOBS_WITH_${format} is_built)
  if(NOT ${is_built})
    list(FILTER unit_sources EXCLUDE REGEX "/(${format}|expansion|real_files)_test.cc$")
  endif()
endforeach()
if(WIN32)
  list(FILTER unit_sources EXCLUDE REGEX "/(fork|interruption|signal)_test.cc$")
  set_property(SOURCE unit/windows_test.cc PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
else()
  list(FILTER unit_sources EXCLUDE REGEX "/windows_test.cc$")
endif()
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE test_support)
# Most of a test file's compile time goes on the same headers and templates.
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
include(GoogleTest)
if(CMAKE_CROSSCOMPILING)
  # An emulator is slow to start a process, so four of them share the tests.
  foreach(shard RANGE 3)
    add_test(NAME unit_tests_${shard} COMMAND unit_tests --gtest_brief=1)
    set_property(TEST unit_tests_${shard}
      PROPERTY ENVIRONMENT GTEST_TOTAL_SHARDS=4 GTEST_SHARD_INDEX=${shard})
  endforeach()
else()
  gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)
  # The quick tests again in one process, which shows state that one leaves for another.
  add_test(NAME unit_tests_shuffled
    COMMAND unit_tests --gtest_brief=1 --gtest_shuffle --gtest_random_seed=1
      --gtest_filter=-SignalTest.*:ForkTest.*:StressTest.*:RaceTest.*:*ModelTest.*:*.Limits*)
endif()

# An option is first used once in a process. So these tests have a program of
# their own, in which only child processes use options.
add_executable(lazy_tests lazy/default_test.cc lazy/lazy_model_test.cc lazy/start_up_test.cc)
target_link_libraries(lazy_tests PRIVATE test_support)
set_target_properties(lazy_tests PROPERTIES UNITY_BUILD ON)
gtest_discover_tests(lazy_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES)

# A preset saves time by naming folders that another stage of CI runs.
set(folders compile docs etcd linking model programs release structure tasks)
if(KNOBS_WITH_GFLAGS)
  list(APPEND folders gflags)
endif()
if(TARGET knobsctl)
  list(APPEND folders admin)
endif()
list(REMOVE_ITEM folders ${KNOBS_TESTS_LEAVE_OUT})
foreach(folder ${folders})
  add_subdirectory(${folder})
endforeach()

if(KNOBS_BUILD_EXAMPLES)
  set(examples adopt asio_server boost_fiber gflags_server gpu_host greeting_test jax_style launcher
    parallel_loops request_server trainer)
  if(KNOBS_WITH_YAML)
    list(APPEND examples broker service)
  endif()
  foreach(example ${examples})
    if(TARGET ${example} OR KNOBS_TESTS_SKIP_NOTHING)
      knobs_shell_tests(examples_test.sh ${PROJECT_BINARY_DIR}/examples ${example})
    endif()
  endforeach()
endif()
