# The libraries that read YAML, INI and TOML. Like every dependency, each is the
# parent project's target, else an installed package, else a pinned download.

# Downloads a library's source, and adds none of its targets.
function(knobs_fetch_source out package repository commit)
  message(STATUS "knobs: ${package} is missing or too old; fetching ${repository}")
  FetchContent_Declare(${package} SOURCE_SUBDIR none
    GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${commit})
  FetchContent_MakeAvailable(${package})
  set(${out} ${${package}_SOURCE_DIR} PARENT_SCOPE)
endfunction()

# Finds a C library by its files, since Debian's have no CMake packages. It sets
# knobs_NAME_source if it downloads the library, and otherwise adds it to
# knobs_c_libraries if the users of an installed knobs must link it too.
set(knobs_c_libraries)
macro(knobs_find_c_library name target header repository commit)
  string(TOUPPER KNOBS_${name} knobs_variable)
  if(NOT TARGET ${target})
    find_path(${knobs_variable}_INCLUDE_DIR ${header})
    find_library(${knobs_variable}_LIBRARY ${name})
    if(NOT ${knobs_variable}_INCLUDE_DIR OR NOT ${knobs_variable}_LIBRARY)
      get_filename_component(knobs_package ${repository} NAME)
      knobs_fetch_source(knobs_${name}_source ${knobs_package} ${repository} ${commit})
      enable_language(C)
    endif()
  endif()
  if(NOT knobs_${name}_source AND NOT BUILD_SHARED_LIBS)
    list(APPEND knobs_c_libraries ${name})
  endif()
endmacro()

if(KNOBS_WITH_YAML)
  knobs_find_c_library(yaml yaml yaml.h yaml/libyaml
    2c891fc7a770e8ba2fec34fc6b545c672beb37e6)  # 0.2.5
endif()
if(KNOBS_WITH_INI)
  knobs_find_c_library(inih inih::inih ini.h benhoyt/inih
    26254ee9de7681f8825433415443e7116ff24b98)  # r62
endif()

# The other arguments say how to compile a download, which becomes a private part
# of knobs.
function(knobs_use_c_library user name target)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" HEADERS "SOURCES;DEFINITIONS")
  string(TOUPPER KNOBS_${name} variable)
  set(source ${knobs_${name}_source})
  if(source)
    list(TRANSFORM arg_SOURCES PREPEND ${source}/)
    add_library(knobs_${name} OBJECT ${arg_SOURCES})
    set_target_properties(knobs_${name} PROPERTIES
      POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
    target_compile_options(knobs_${name} PRIVATE -w)
    target_compile_definitions(knobs_${name} PRIVATE ${arg_DEFINITIONS})
    target_include_directories(knobs_${name} PRIVATE ${source}/${arg_HEADERS})
    target_include_directories(${user} SYSTEM PRIVATE ${source}/${arg_HEADERS})
    target_sources(${user} PRIVATE $<TARGET_OBJECTS:knobs_${name}>)
  elseif(TARGET ${target})
    target_link_libraries(${user} PRIVATE $<BUILD_INTERFACE:${target}>)
  else()
    target_include_directories(${user} SYSTEM PRIVATE ${${variable}_INCLUDE_DIR})
    target_link_libraries(${user} PRIVATE $<BUILD_INTERFACE:${${variable}_LIBRARY}>)
  endif()
endfunction()

function(knobs_use_libyaml user)
  knobs_use_c_library(${user} yaml yaml HEADERS include
    SOURCES src/api.c src/parser.c src/reader.c src/scanner.c
    DEFINITIONS YAML_DECLARE_STATIC YAML_VERSION_STRING="0.2.5"
      YAML_VERSION_MAJOR=0 YAML_VERSION_MINOR=2 YAML_VERSION_PATCH=5)
  # Otherwise the header takes it for a DLL. A DLL's functions can be called so too.
  target_compile_definitions(${user} PRIVATE YAML_DECLARE_STATIC=)
endfunction()

function(knobs_use_inih user)
  knobs_use_c_library(${user} inih inih::inih HEADERS . SOURCES ini.c DEFINITIONS INI_API=)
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
