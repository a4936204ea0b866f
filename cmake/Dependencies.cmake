# Each dependency is the parent project's target, else an installed package,
# else a pinned download. Nothing here installs a system package.

include(FetchContent)

macro(knobs_need target package repository commit)
  if(NOT TARGET ${target})
    find_package(${package} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    message(STATUS "knobs: ${package} is not installed; fetching ${repository}")
    FetchContent_Declare(${package}
      GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit})
    FetchContent_MakeAvailable(${package})
    knobs_silence_headers(${target})
  endif()
endmacro()

# Marks a fetched dependency's headers SYSTEM, as an installed one's are.
function(knobs_silence_headers alias)
  get_target_property(target ${alias} ALIASED_TARGET)
  set_property(TARGET ${target} APPEND PROPERTY
    INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
    $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

# Settings for the dependencies that are fetched.
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(ABSL_ENABLE_INSTALL ${KNOBS_INSTALL})
set(INSTALL_GTEST OFF)

find_package(Threads REQUIRED)
knobs_need(absl::status absl abseil/abseil-cpp
  5650e9cf76d3be4318d5fa3af38ee483ddfd5e4a)  # 20260526.0
knobs_need(nlohmann_json::nlohmann_json nlohmann_json nlohmann/json
  9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03)  # 3.11.3
if(KNOBS_BUILD_TESTS)
  knobs_need(GTest::gmock GTest google/googletest
    52eb8108c5bdec04579160ae17225d66034bd723)  # 1.17.0
endif()
unset(CMAKE_POSITION_INDEPENDENT_CODE)
