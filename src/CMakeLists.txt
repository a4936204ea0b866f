set(knobs_core_abseil base core_headers status statusor strings time)
set(knobs_flags_abseil flags flags_commandlineflag flags_config flags_parse
  flags_reflection flags_usage flags_usage_internal)
set(knobs_core_abseil ${knobs_core_abseil} PARENT_SCOPE)
set(knobs_flags_abseil ${knobs_flags_abseil} PARENT_SCOPE)

function(knobs_library target short_name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "SOURCES;ABSEIL")
  add_library(${target} ${arg_SOURCES})
  add_library(knobs::${short_name} ALIAS ${target})
  if(NOT PROJECT_IS_TOP_LEVEL)
    set(system SYSTEM)
  endif()
  target_include_directories(${target} ${system} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_features(${target} PUBLIC cxx_std_20)
  list(TRANSFORM arg_ABSEIL PREPEND absl::)
  target_link_libraries(${target} PUBLIC ${arg_ABSEIL})

  # Whatever the parent project hides: shared libraries meet in one registry
  # through these symbols, and Abseil knows a bool flag by a symbol's address.
  target_compile_options(${target} PRIVATE -fvisibility=default -fno-semantic-interposition)
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET default
    POSITION_INDEPENDENT_CODE ON
    # One object file: it compiles in a third of the time, and a program that
    # links any of a static library has all of it to export to its plugins.
    UNITY_BUILD ON
    UNITY_BUILD_BATCH_SIZE 0
    EXPORT_NAME ${short_name}
    VERSION ${PROJECT_VERSION}
    # Inline code knows the layouts, so the ABI holds within a minor version.
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH $ORIGIN)
endfunction()

knobs_library(knobs_core core ABSEIL ${knobs_core_abseil} cleanup SOURCES
  env.cc
  platform.cc
  registry/config.cc
  registry/definition.cc
  registry/entry.cc
  registry/environment.cc
  registry/explain.cc
  registry/hook.cc
  registry/name_table.cc
  registry/naming.cc
  registry/presets.cc
  registry/proposal.cc
  registry/registry.cc
  registry/resolve.cc
  registry/subscriber.cc
  schema.cc
  test_support.cc
  thread/context.cc
  thread/fingerprint.cc
  thread/lease.cc
  thread/overrides.cc
  thread/storage.cc
  value/domain.cc
  value/format.cc
  value/nearest.cc
  value/parse.cc
  value/text.cc
  value/type.cc
  value/value.cc)
target_link_libraries(knobs_core PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

knobs_library(knobs knobs ABSEIL ${knobs_flags_abseil} SOURCES
  files/json_reader.cc
  files/json_writer.cc
  files/load.cc
  files/summary.cc
  files/tables.cc
  flags/abseil_bridge.cc
  flags/arguments.cc
  flags/flags.cc
  flags/given_flags.cc
  flags/help.cc
  flags/registration.cc)
target_link_libraries(knobs PUBLIC knobs_core
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_library(knobs_testing INTERFACE)
add_library(knobs::testing ALIAS knobs_testing)
set_target_properties(knobs_testing PROPERTIES EXPORT_NAME testing)
target_link_libraries(knobs_testing INTERFACE knobs_core)
knobs_link_googletest(knobs_testing "${CMAKE_SOURCE_DIR}")
