# The installed tree: libraries, headers, a CMake package, pkg-config files and
# a CPack archive. All of it can be moved to another prefix.

include(CMakePackageConfigHelpers)
set(knobs_package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/knobs)

set(knobs_targets knobs_core knobs knobs_testing knobs_testing_main)
set(knobs_components "core|knobs|testing|testing_main")
set(knobs_libs -lknobs)
if(knobs_is_dll)
  list(APPEND knobs_targets knobs_files)
  string(APPEND knobs_libs " -lknobs_files")
  set(knobs_cflags " -DKNOBS_DLL")
endif()

set(knobs_needs_libcurl FALSE)
if(KNOBS_WITH_ETCD)
  list(APPEND knobs_targets knobs_etcd)
  string(APPEND knobs_components "|etcd")
  if(NOT BUILD_SHARED_LIBS)
    set(knobs_needs_libcurl TRUE)
  endif()
endif()

if(KNOBS_WITH_GFLAGS)
  list(APPEND knobs_targets knobs_gflags)
  string(APPEND knobs_components "|gflags")
endif()

if(KNOBS_WITH_ADMIN)
  list(APPEND knobs_targets knobs_admin)
  string(APPEND knobs_components "|admin")
  if(NOT BUILD_SHARED_LIBS)
    set(knobs_needs_httplib ${knobs_httplib})
  endif()
endif()

install(TARGETS ${knobs_targets} EXPORT knobsTargets
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/knobs TYPE INCLUDE)
install(FILES testing/testing_main.cc DESTINATION ${CMAKE_INSTALL_DATADIR}/knobs)
install(FILES LICENSE TYPE DOC)

install(EXPORT knobsTargets NAMESPACE knobs:: DESTINATION ${knobs_package_dir})
write_basic_package_version_file(knobsConfigVersion.cmake
  COMPATIBILITY SameMajorVersion)
configure_file(cmake/knobsConfig.cmake.in knobsConfig.cmake @ONLY)
install(FILES cmake/LinkGoogleTest.cmake
  ${PROJECT_BINARY_DIR}/knobsConfig.cmake
  ${PROJECT_BINARY_DIR}/knobsConfigVersion.cmake
  DESTINATION ${knobs_package_dir})

function(knobs_pkg_config name libs requires)
  list(JOIN requires " " requires)
  set(directory ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
  file(RELATIVE_PATH to_includes ${directory} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/knobs.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

list(TRANSFORM knobs_core_abseil PREPEND absl_)
list(TRANSFORM knobs_flags_abseil PREPEND absl_)
list(TRANSFORM CMAKE_DL_LIBS PREPEND " -l" OUTPUT_VARIABLE knobs_dl)
knobs_pkg_config(knobs-core "-lknobs_core -pthread${knobs_dl}" "${knobs_core_abseil}")
set(knobs_requires knobs-core ${knobs_flags_abseil} ${knobs_c_libraries})
list(TRANSFORM knobs_requires REPLACE ^yaml$ yaml-0.1)
knobs_pkg_config(knobs "${knobs_libs}" "${knobs_requires}")
if(KNOBS_WITH_GFLAGS)
  knobs_pkg_config(knobs-gflags -lknobs_gflags "knobs;gflags")
endif()
if(knobs_needs_httplib MATCHES PkgConfig)
  knobs_pkg_config(knobs-admin -lknobs_admin "knobs;cpp-httplib")
elseif(KNOBS_WITH_ADMIN)
  knobs_pkg_config(knobs-admin -lknobs_admin knobs)
endif()
if(knobs_needs_libcurl)
  knobs_pkg_config(knobs-etcd -lknobs_etcd "knobs-core;libcurl")
elseif(KNOBS_WITH_ETCD)
  knobs_pkg_config(knobs-etcd -lknobs_etcd knobs-core)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "^${PROJECT_SOURCE_DIR}/build/")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  include(CPack)
endif()
