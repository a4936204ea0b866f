cmake_minimum_required(VERSION 3.22)

file(STRINGS include/knobs/version.h knobs_number REGEX "^#define KNOBS_VERSION ")
string(REGEX MATCH "[0-9]+" knobs_number "${knobs_number}")
math(EXPR knobs_major "${knobs_number} / 10000")
math(EXPR knobs_minor "${knobs_number} / 100 % 100")
math(EXPR knobs_patch "${knobs_number} % 100")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/knobs/version.h)

project(knobs VERSION ${knobs_major}.${knobs_minor}.${knobs_patch} LANGUAGES CXX
  DESCRIPTION "Typed options with variables, flags, files and scoped overrides")

option(KNOBS_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KNOBS_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(KNOBS_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(KNOBS_BUILD_FUZZERS "Build the libFuzzer targets (clang only)" OFF)
option(KNOBS_INSTALL "Add install rules" ${PROJECT_IS_TOP_LEVEL})
# A unity build takes a third of the time. It also makes a static library one
# object file, so a program has all of knobs to export to its plugins.
option(KNOBS_UNITY_BUILD "Compile each library as one file" ON)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_CXX_EXTENSIONS OFF)
  enable_testing()
endif()

# Abseil's ABI depends on the standard, so knobs and a fetched Abseil are built
# in the one that the program gets.
include(cmake/Standard.cmake)
knobs_project_standard(knobs_chosen_standard)
if(knobs_chosen_standard)
  set(CMAKE_CXX_STANDARD ${knobs_chosen_standard})
else()
  set(CMAKE_CXX_STANDARD 20)
endif()
message(STATUS "knobs: building as C++${CMAKE_CXX_STANDARD}")

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/LinkGoogleTest.cmake)

set(knobs_warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
  list(APPEND knobs_warnings -Wthread-safety -Wthread-safety-beta)
endif()
if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(${knobs_warnings})
endif()

add_subdirectory(src)
if(KNOBS_INSTALL)
  include(cmake/Install.cmake)
endif()
if(KNOBS_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(KNOBS_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(KNOBS_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(KNOBS_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
