# Which C++ standard knobs is built in, and which one its users get. The
# installed package includes this file too.

# Sets `out` to the standard that the project has chosen for all of its code: 17,
# 20 or 23. It is "" if the project has chosen none, or an older one.
function(knobs_project_standard out)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" config)
  get_directory_property(options COMPILE_OPTIONS)
  set(flags "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${config}}")
  set(standard "${CMAKE_CXX_STANDARD}")
  if(NOT standard AND "${flags} ${options}" MATCHES ".*-std=(c|gnu)\\+\\+([0-9a-z]+)")
    set(standard ${CMAKE_MATCH_2})
  endif()
  if(standard MATCHES "^(17|1z)$")
    set(${out} 17 PARENT_SCOPE)
  elseif(standard MATCHES "^2[0a]$")
    set(${out} 20 PARENT_SCOPE)
  elseif(standard MATCHES "^2")
    set(${out} 23 PARENT_SCOPE)
  else()
    set(${out} "" PARENT_SCOPE)
  endif()
endfunction()

# A target that links `target` keeps the standard that it or its project has
# chosen, from C++17 on. Any other gets C++20, as it did from knobs 1.0. Asking
# for C++20 makes CMake add a flag, which would override the project's own -std=.
# `standard` is what knobs_project_standard gave.
function(knobs_pass_on_standard target standard)
  set(own "$<TARGET_PROPERTY:CXX_STANDARD>")
  set(keeps "$<OR:$<STREQUAL:${own},17>,$<AND:$<STREQUAL:${own},>,$<BOOL:${standard}>>>")
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_FEATURES
    "$<BUILD_INTERFACE:$<IF:${keeps},cxx_std_17,cxx_std_20>>")
endfunction()
