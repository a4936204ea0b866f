# Builds probe.cc against the package that knobs_DIR names. With KNOBS_SOURCE, it
# makes the mistake of linking a static knobs of its own.
cmake_minimum_required(VERSION 3.22)
project(probe LANGUAGES CXX)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
Python_add_library(probe MODULE probe.cc)
set_target_properties(probe PROPERTIES CXX_VISIBILITY_PRESET hidden)
if(KNOBS_SOURCE)
  add_subdirectory(${KNOBS_SOURCE} knobs EXCLUDE_FROM_ALL)
  target_include_directories(probe PRIVATE ${KNOBS_SOURCE}/python/include)
  target_link_options(probe PRIVATE -Wl,--exclude-libs,ALL)
else()
  find_package(knobs REQUIRED)
endif()
target_link_libraries(probe PRIVATE knobs::core)
