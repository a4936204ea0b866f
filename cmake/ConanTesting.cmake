# Conan writes a CMake package of its own for knobs, and includes this file from
# it. This adds what a recipe cannot express.

get_target_property(knobs_main knobs::testing_main INTERFACE_SOURCES)
if(NOT knobs_main)  # A project may look for knobs more than once.
  get_filename_component(knobs_main ../../../share/knobs/testing_main.cc ABSOLUTE
    BASE_DIR ${CMAKE_CURRENT_LIST_DIR})
  set_property(TARGET knobs::testing_main PROPERTY INTERFACE_SOURCES ${knobs_main})
  include(${CMAKE_CURRENT_LIST_DIR}/LinkGoogleTest.cmake)
  knobs_link_googletest(knobs::testing "${CMAKE_CURRENT_SOURCE_DIR}")
endif()
