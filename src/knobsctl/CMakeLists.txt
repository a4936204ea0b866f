add_library(knobsctl_common OBJECT admin_client.cc main.cc output.cc process.cc)
target_include_directories(knobsctl_common PUBLIC ..)
target_link_libraries(knobsctl_common PUBLIC
  knobs_core CLI11::CLI11 nlohmann_json::nlohmann_json ${knobs_httplib})
target_compile_options(knobsctl_common PUBLIC -fexceptions -frtti)  # As CLI11 needs.

add_executable(knobsctl exec_fleet.cc)
set(programs knobsctl)
if(KNOBS_WITH_ETCD)
  add_executable(knobsctl-etcd etcd_range.cc fleet.cc fleet_status.cc trial.cc)
  target_link_libraries(knobsctl-etcd PRIVATE knobs_etcd CURL::libcurl)
  add_dependencies(knobsctl knobsctl-etcd)
  list(APPEND programs knobsctl-etcd)
endif()
foreach(program ${programs})
  target_link_libraries(${program} PRIVATE knobsctl_common)
endforeach()

file(RELATIVE_PATH to_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_libraries})
set_target_properties(knobsctl_common ${programs} PROPERTIES
  UNITY_BUILD ${KNOBS_UNITY_BUILD}
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
if(KNOBS_INSTALL)
  install(TARGETS ${programs})
  install(FILES completion.bash RENAME knobsctl
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
else()
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON)
endif()
