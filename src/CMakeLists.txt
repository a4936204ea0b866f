set(knobs_core_abseil base cord core_headers int128 status statusor strings time)
set(knobs_flags_abseil flags flags_commandlineflag flags_config flags_internal
  flags_marshalling flags_parse flags_private_handle_accessor flags_program_name
  flags_reflection flags_usage flags_usage_internal hash)
set(knobs_core_abseil ${knobs_core_abseil} PARENT_SCOPE)
set(knobs_flags_abseil ${knobs_flags_abseil} PARENT_SCOPE)

# Bazel reads the sources of each call from this file, so keep one on each line.
function(knobs_library target short_name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" TYPE "SOURCES;ABSEIL")
  add_library(${target} ${arg_TYPE} ${arg_SOURCES})
  add_library(knobs::${short_name} ALIAS ${target})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set(system SYSTEM)
  endif()
  target_include_directories(${target} ${system} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM arg_ABSEIL PREPEND absl::)
  target_link_libraries(${target} PUBLIC ${arg_ABSEIL})

  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET default
    VISIBILITY_INLINES_HIDDEN ON
    POSITION_INDEPENDENT_CODE ON
    UNITY_BUILD ${KNOBS_UNITY_BUILD}
    UNITY_BUILD_BATCH_SIZE 0
    EXPORT_NAME ${short_name}
    VERSION ${PROJECT_VERSION}
    # Inline code knows the layouts, so the ABI holds within a minor version.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  # With these, a linker that collects garbage drops what a program does not use.
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE -ffunction-sections -fdata-sections)
  endif()
  if(WIN32)
    knobs_windows_library(${target})
    return()
  endif()

  # These symbols stay visible even if the parent project hides its own. Shared
  # libraries find the one registry through them, and Abseil recognises a bool
  # flag by the address of one.
  target_compile_options(${target} PRIVATE -fvisibility=default)
  if(APPLE)
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH @loader_path)
  else()
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
    target_compile_options(${target} PRIVATE -fno-semantic-interposition)
  endif()
endfunction()

# These Abseil targets have only headers, and only src/ uses them.
set(header_only algorithm_container bits cleanup function_ref inlined_vector span)

knobs_library(knobs_core core ABSEIL ${knobs_core_abseil} ${header_only} SOURCES
  base/background_thread.cc
  base/errors.cc
  base/libraries.cc
  base/locks.cc
  base/os/linux.cc
  base/os/macos.cc
  base/os/posix.cc
  base/os/windows.cc
  base/read_file.cc
  base/text.cc
  base/typos.cc
  base/variables.cc
  base/warnings.cc
  value/describe.cc
  value/dynamic.cc
  value/fault.cc
  value/fields.cc
  value/format.cc
  value/item.cc
  value/merge.cc
  value/number.cc
  value/spec.cc
  value/type.cc
  value/validate.cc
  value/validator.cc
  value/value.cc
  option/entry.cc
  option/layer.cc
  option/origin.cc
  option/published.cc
  thread/layer_set.cc
  thread/override_stack.cc
  thread/read_cache.cc
  thread/task.cc
  core/adoption.cc
  core/checkpoint.cc
  core/commit.cc
  core/derivation.cc
  core/drafts.cc
  core/environment.cc
  core/evaluation.cc
  core/fingerprint.cc
  core/keys.cc
  core/lookup.cc
  core/naming.cc
  core/observers.cc
  core/overrides.cc
  core/proposal.cc
  core/providers.cc
  core/registration.cc
  core/registry.cc
  core/rules.cc
  core/secrets.cc
  core/source_table.cc
  core/start_up.cc
  core/trial.cc
  core/validation.cc
  core/winners.cc
  api/config.cc
  api/context.cc
  api/info.cc
  api/option.cc
  api/test_support.cc)
target_link_libraries(knobs_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_features(knobs_core PUBLIC cxx_std_17)
target_sources(knobs_core PRIVATE value/dynamic_json.cc value/json.cc)
set_property(SOURCE value/dynamic_json.cc value/json.cc
  PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
# The macros of windows.h must reach no other file.
set_property(SOURCE base/os/windows.cc PROPERTY SKIP_UNITY_BUILD_INCLUSION ${WIN32})

# Abseil's flags do not work across DLLs: each has its own registry, or its own
# idea of which flags are bools. So flags/ is then a static library, and the rest
# of knobs::knobs is the DLL knobs_files.
set(type)
if(knobs_is_dll)
  set(type TYPE STATIC)
endif()
knobs_library(knobs knobs ${type} ABSEIL ${knobs_flags_abseil} SOURCES
  files/config_file.cc
  files/contents.cc
  files/env_loader.cc
  files/expansion.cc
  files/file_loader.cc
  files/flagfile_loader.cc
  files/formats/env_reader.cc
  files/formats/readers.cc
  files/reload.cc
  files/repeats.cc
  files/tree_loader.cc
  report/dumps.cc
  report/replace_files.cc
  report/report.cc
  report/status_page.cc
  flags/adopt.cc
  flags/arguments.cc
  flags/bridge/option_flag.cc
  flags/bridge/parser.cc
  flags/bridge/program_flag.cc
  flags/child.cc
  flags/flagfile.cc
  flags/flags_in_variable.cc
  flags/given_flags.cc
  flags/help.cc
  flags/open_parse.cc
  flags/parse_argv.cc)
set(files knobs)
if(knobs_is_dll)
  set(files knobs_files)
  get_target_property(in_dll knobs SOURCES)
  set(in_program ${in_dll})
  list(FILTER in_program INCLUDE REGEX ^flags/)
  list(REMOVE_ITEM in_dll ${in_program})
  set_property(TARGET knobs PROPERTY SOURCES ${in_program})
  knobs_library(${files} files ABSEIL hash SOURCES ${in_dll})
  target_link_libraries(knobs PUBLIC ${files})
endif()
target_link_libraries(${files} PUBLIC knobs_core)
target_compile_definitions(${files} PRIVATE
  KNOBS_WITH_YAML=$<BOOL:${KNOBS_WITH_YAML}> KNOBS_WITH_TOML=$<BOOL:${KNOBS_WITH_TOML}>
  KNOBS_WITH_INI=$<BOOL:${KNOBS_WITH_INI}>)
if(KNOBS_WITH_YAML)
  target_sources(${files} PRIVATE files/formats/yaml_reader.cc)
  knobs_use_libyaml(${files})
endif()
if(KNOBS_WITH_INI)
  target_sources(${files} PRIVATE files/formats/ini_reader.cc)
  knobs_use_inih(${files})
endif()
if(KNOBS_WITH_TOML)
  target_sources(${files} PRIVATE files/formats/toml_reader.cc)
  knobs_use_tomlplusplus(${files})
  # The macros that configure toml++ must reach no other file.
  set_property(SOURCE files/formats/toml_reader.cc PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(KNOBS_WITH_ETCD)
  knobs_library(knobs_etcd etcd SOURCES
    etcd/etcd.cc
    etcd/gateway.cc
    etcd/http.cc
    etcd/replica.cc
    etcd/status_key.cc)
  target_link_libraries(knobs_etcd PUBLIC knobs_core
    PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> $<BUILD_INTERFACE:CURL::libcurl>)
  if(NOT KNOBS_INSTALL)
    set_property(TARGET knobs_etcd PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
endif()

if(KNOBS_WITH_GFLAGS)
  knobs_library(knobs_gflags gflags SOURCES
    gflags/gflag.cc
    gflags/mirror.cc)
  target_link_libraries(knobs_gflags PUBLIC knobs $<BUILD_INTERFACE:${knobs_gflags_target}>)
  if(NOT KNOBS_INSTALL)
    set_property(TARGET knobs_gflags PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
endif()

if(KNOBS_WITH_ADMIN)
  knobs_library(knobs_admin admin SOURCES
    admin/admin.cc
    admin/descriptor.cc
    admin/live_state.cc
    admin/live_values.cc
    admin/metrics.cc
    admin/recent_changes.cc
    admin/requests.cc
    admin/socket_server.cc
    admin/views.cc
    admin/writer.cc)
  target_link_libraries(knobs_admin PUBLIC knobs PRIVATE $<BUILD_INTERFACE:${knobs_httplib}>)
  target_compile_options(knobs_admin PRIVATE -Wno-c++20-extensions)
  # cpp-httplib uses exceptions and RTTI, and its macros must reach no other file.
  target_sources(knobs_admin PRIVATE admin/http.cc)
  set_source_files_properties(admin/http.cc PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-fexceptions;-frtti")
  if(NOT KNOBS_INSTALL)
    set_property(TARGET knobs_admin PROPERTY EXCLUDE_FROM_ALL ON)
  endif()
endif()

if(knobs_has_knobsctl)
  add_subdirectory(knobsctl)
endif()

add_library(knobs_testing INTERFACE)
add_library(knobs::testing ALIAS knobs_testing)
set_target_properties(knobs_testing PROPERTIES EXPORT_NAME testing)
target_link_libraries(knobs_testing INTERFACE knobs_core)
knobs_link_googletest(knobs_testing "${CMAKE_SOURCE_DIR}")

# Each test program compiles this main itself, against its own GoogleTest.
add_library(knobs_testing_main INTERFACE)
add_library(knobs::testing_main ALIAS knobs_testing_main)
set_target_properties(knobs_testing_main PROPERTIES EXPORT_NAME testing_main)
target_link_libraries(knobs_testing_main INTERFACE knobs knobs_testing)
target_sources(knobs_testing_main INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/testing/testing_main.cc>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_DATADIR}/knobs/testing_main.cc>)
