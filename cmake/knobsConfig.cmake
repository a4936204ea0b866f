if(TARGET knobs::core)
  return()
endif()

include(CMakeFindDependencyMacro)
find_dependency(Threads)
if(NOT TARGET absl::status)
  find_dependency(absl CONFIG)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/knobsTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/LinkGoogleTest.cmake)
knobs_link_googletest(knobs::testing "${CMAKE_CURRENT_SOURCE_DIR}")
