# Each dependency is the parent project's target, else an installed package,
# else a pinned download. Nothing here installs a system package.

include(FetchContent)

# `search` says whether to look for an installed package.
macro(knobs_need target package search repository commit)
  if(NOT TARGET ${target} AND ${search})
    find_package(${package} CONFIG QUIET)
  endif()
  if(NOT TARGET ${target})
    message(STATUS "knobs: ${package} is missing or too old; fetching ${repository}")
    FetchContent_Declare(${package}
      GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit})
    FetchContent_MakeAvailable(${package})
    knobs_silence_headers(${target})
    get_target_property(knobs_folder ${target} SOURCE_DIR)
    get_directory_property(${package}_VERSION DIRECTORY ${knobs_folder}
      DEFINITION PROJECT_VERSION)
  endif()
endmacro()

# Marks a fetched dependency's headers SYSTEM, as an installed one's are.
function(knobs_silence_headers alias)
  get_target_property(target ${alias} ALIASED_TARGET)
  set_property(TARGET ${target} APPEND PROPERTY
    INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
    $<TARGET_PROPERTY:${target},INTERFACE_INCLUDE_DIRECTORIES>)
endfunction()

# Points absl_DIR at the first installed Abseil that is new enough. Sets `out` to
# false only if every installed Abseil is too old.
#
# Abseil's package accepts only its exact version, and its targets cannot be
# removed once it is loaded. So this asks for a version that cannot exist, which
# lists the packages and loads none.
function(knobs_choose_abseil out)
  set(${out} TRUE PARENT_SCOPE)
  if(TARGET absl::status OR CMAKE_REQUIRE_FIND_PACKAGE_absl)
    return()
  endif()
  find_package(absl 99999999 EXACT CONFIG QUIET)
  foreach(config version IN ZIP_LISTS absl_CONSIDERED_CONFIGS absl_CONSIDERED_VERSIONS)
    # An Abseil from between releases has the version "unknown".
    if(version STREQUAL unknown OR version VERSION_GREATER_EQUAL 20220623)
      get_filename_component(directory "${config}" DIRECTORY)
      set(absl_DIR "${directory}" CACHE PATH "Abseil's package" FORCE)
      set(${out} TRUE PARENT_SCOPE)
      return()
    endif()
    message(STATUS "knobs: passing over Abseil ${version} at ${config}")
    set(${out} FALSE PARENT_SCOPE)
  endforeach()
endfunction()

# Settings for the dependencies that are fetched.
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(ABSL_ENABLE_INSTALL ${KNOBS_INSTALL})
set(INSTALL_GTEST OFF)

find_package(Threads REQUIRED)
knobs_choose_abseil(knobs_search_absl)
knobs_need(absl::status absl ${knobs_search_absl} abseil/abseil-cpp
  5650e9cf76d3be4318d5fa3af38ee483ddfd5e4a)  # 20260526.0
knobs_need(nlohmann_json::nlohmann_json nlohmann_json TRUE nlohmann/json
  9cca280a4d0ccf0c08f47a99aa71d1b0e52f8d03)  # 3.11.3
if(KNOBS_BUILD_TESTS)
  knobs_need(GTest::gmock GTest TRUE google/googletest
    52eb8108c5bdec04579160ae17225d66034bd723)  # 1.17.0
endif()
unset(CMAKE_POSITION_INDEPENDENT_CODE)
