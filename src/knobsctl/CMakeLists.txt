add_executable(knobsctl admin_client.cc main.cc output.cc process.cc)
target_include_directories(knobsctl PRIVATE ..)
target_link_libraries(knobsctl PRIVATE
  knobs_core CLI11::CLI11 nlohmann_json::nlohmann_json ${knobs_httplib})
target_compile_definitions(knobsctl PRIVATE KNOBS_WITH_ETCD=$<BOOL:${KNOBS_WITH_ETCD}>)
target_compile_options(knobsctl PRIVATE -fexceptions -frtti)  # As CLI11 needs.
if(KNOBS_WITH_ETCD)
  target_sources(knobsctl PRIVATE etcd_range.cc fleet.cc fleet_status.cc trial.cc)
  target_link_libraries(knobsctl PRIVATE knobs_etcd CURL::libcurl)
endif()

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET knobsctl APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
set_target_properties(knobsctl PROPERTIES
  UNITY_BUILD ${KNOBS_UNITY_BUILD}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(NOT KNOBS_INSTALL)
  set_property(TARGET knobsctl PROPERTY EXCLUDE_FROM_ALL ON)
endif()
