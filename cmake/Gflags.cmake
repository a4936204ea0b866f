# knobs::gflags is built if the parent project has gflags, or one is installed. It
# is never downloaded, because it must be the very copy that the program has.

set(KNOBS_WITH_GFLAGS AUTO CACHE STRING "Build knobs::gflags: ON, OFF, or AUTO for if gflags is found")
if(KNOBS_WITH_GFLAGS AND NOT TARGET gflags::gflags AND NOT TARGET gflags)
  find_package(gflags CONFIG QUIET)
endif()
foreach(knobs_name gflags gflags::gflags)
  if(TARGET ${knobs_name})
    set(knobs_gflags_target ${knobs_name})
  endif()
endforeach()
if(KNOBS_WITH_GFLAGS AND NOT knobs_gflags_target)
  if(NOT KNOBS_WITH_GFLAGS STREQUAL AUTO)
    message(FATAL_ERROR "KNOBS_WITH_GFLAGS needs gflags 2.2 or later.")
  endif()
  message(STATUS "knobs: gflags is not installed, so knobs::gflags is off")
  set(KNOBS_WITH_GFLAGS OFF)
endif()
