# Which C++ standard knobs is built in, and which one its users get. The
# installed package includes this file too.

# Sets `out` to the standard that the project has chosen for all of its code,
# such as 17, or to "" if it has chosen none.
function(knobs_project_standard out)
  set(standard "${CMAKE_CXX_STANDARD}")
  if(NOT standard AND CMAKE_CXX_FLAGS MATCHES ".*-std=(c|gnu)\\+\\+([0-9a-z]+)")
    set(standard ${CMAKE_MATCH_2})
    string(REPLACE 1z 17 standard ${standard})
    string(REPLACE 2a 20 standard ${standard})
    string(REPLACE 2b 23 standard ${standard})
  endif()
  set(${out} "${standard}" PARENT_SCOPE)
endfunction()

# A target that links `target` and has chosen C++17 keeps it. Any other gets at
# least C++20, which programs written for knobs 1.0 rely on.
function(knobs_pass_on_standard target)
  knobs_project_standard(standard)
  set(chose_17 "$<STREQUAL:$<TARGET_PROPERTY:CXX_STANDARD>,17>")
  if(standard STREQUAL 17)
    set(chose_17 "$<OR:${chose_17},$<NOT:$<BOOL:$<TARGET_PROPERTY:CXX_STANDARD>>>>")
  endif()
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_COMPILE_FEATURES
    "$<BUILD_INTERFACE:$<IF:${chose_17},cxx_std_17,cxx_std_20>>")
endfunction()
