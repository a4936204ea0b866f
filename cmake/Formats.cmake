# The libraries that read YAML and TOML. Like every dependency, each is the
# parent project's target, else an installed package, else a pinned download.

# Downloads a library's source, and adds none of its targets.
function(knobs_fetch_source out package repository commit)
  message(STATUS "knobs: ${package} is missing or too old; fetching ${repository}")
  FetchContent_Declare(${package} SOURCE_SUBDIR none
    GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit})
  FetchContent_MakeAvailable(${package})
  set(${out} ${${package}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# Debian's libyaml has no CMake package, so this looks for its files. It sets
# knobs_needs_libyaml if the users of an installed knobs must link it too.
set(knobs_needs_libyaml FALSE)
if(KNOBS_WITH_YAML AND NOT TARGET yaml)
  find_path(KNOBS_YAML_INCLUDE_DIR yaml.h)
  find_library(KNOBS_YAML_LIBRARY yaml)
  if(NOT KNOBS_YAML_INCLUDE_DIR OR NOT KNOBS_YAML_LIBRARY)
    knobs_fetch_source(knobs_yaml_source libyaml yaml/libyaml
      2c891fc7a770e8ba2fec34fc6b545c672beb37e6)  # 0.2.5
    enable_language(C)
  endif()
endif()
if(KNOBS_WITH_YAML AND NOT knobs_yaml_source AND NOT BUILD_SHARED_LIBS)
  set(knobs_needs_libyaml TRUE)
endif()

function(knobs_use_libyaml target)
  if(knobs_yaml_source)
    # The parser becomes a private part of knobs.
    set(sources api.c parser.c reader.c scanner.c)
    list(TRANSFORM sources PREPEND ${knobs_yaml_source}/src/)
    add_library(knobs_libyaml OBJECT ${sources})
    set_target_properties(knobs_libyaml PROPERTIES
      POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_compile_options(knobs_libyaml PRIVATE -w)
    target_compile_definitions(knobs_libyaml PRIVATE YAML_VERSION_STRING="0.2.5"
      YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=5)
    target_include_directories(knobs_libyaml PRIVATE ${knobs_yaml_source}/include)
    target_include_directories(${target} SYSTEM PRIVATE ${knobs_yaml_source}/include)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:knobs_libyaml>)
  elseif(TARGET yaml)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:yaml>)
  else()
    target_include_directories(${target} SYSTEM PRIVATE ${KNOBS_YAML_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${KNOBS_YAML_LIBRARY}>)
  endif()
endfunction()

# knobs takes only the headers. Debian's target would add a library that throws.
function(knobs_use_tomlplusplus target)
  if(TARGET tomlplusplus::tomlplusplus)
    set(headers $<TARGET_PROPERTY:tomlplusplus::tomlplusplus,INTERFACE_INCLUDE_DIRECTORIES>)
  else()
    find_path(KNOBS_TOML_INCLUDE_DIR toml++/toml.h)
    set(headers ${KNOBS_TOML_INCLUDE_DIR})
    if(headers)
      file(GLOB version_file ${headers}/toml++/impl/version.h*)
    endif()
    if(version_file)
      file(STRINGS ${version_file} version REGEX "^#define TOML_LIB_M")
    endif()
    if(NOT version MATCHES "MAJOR 3.*MINOR [3-9]")
      knobs_fetch_source(source tomlplusplus marzer/tomlplusplus
        30172438cee64926dc41fdd9c11fb3ba5b2ba9de)  # 3.4.0
      set(headers ${source}/include)
    endif()
  endif()
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
endfunction()
