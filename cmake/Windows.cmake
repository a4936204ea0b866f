# What the build does differently for Windows.

foreach(knobs_part admin etcd gflags)
  string(TOUPPER KNOBS_WITH_${knobs_part} knobs_switch)
  if(${knobs_switch} AND NOT ${knobs_switch} STREQUAL AUTO)
    message(FATAL_ERROR "knobs::${knobs_part} is not ported to Windows; turn ${knobs_switch} off.")
  endif()
  set(${knobs_switch} OFF)
endforeach()
if(SKBUILD_PROJECT_NAME STREQUAL "knobs")
  message(FATAL_ERROR "The Python package of knobs is not ported to Windows.")
endif()
if(NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR CMAKE_SYSTEM_PROCESSOR MATCHES "^(ARM64|arm64|aarch64)$")
  message(FATAL_ERROR "On Windows, knobs needs x86-64.")
endif()
message(STATUS "knobs: knobs::admin, knobs::etcd and knobs::gflags are not ported to Windows")

set(knobs_is_dll ${BUILD_SHARED_LIBS})

function(knobs_windows_library target)
  if(MSVC)
    # KNOBS_OPTION needs designated initializers and the standard preprocessor.
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_compile_options(${target} PUBLIC /Zc:preprocessor PRIVATE /bigobj)
    set_property(TARGET ${target} PROPERTY WINDOWS_EXPORT_ALL_SYMBOLS ON)
  else()
    target_compile_options(${target} PRIVATE -Wa,-mbig-obj)
    target_link_options(${target} PRIVATE LINKER:--export-all-symbols
      "LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map")
  endif()
  if(knobs_is_dll)
    target_compile_definitions(${target} PUBLIC KNOBS_DLL)
  endif()
endfunction()
