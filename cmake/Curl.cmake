# knobs::etcd is built if the parent project has libcurl, or one is installed. It
# is never downloaded, because its TLS library is the user's choice. This looks for
# files, as find_package(CURL) would add a target that the parent may add later.

if(NOT TARGET CURL::libcurl)
  find_path(KNOBS_CURL_INCLUDE_DIR curl/curl.h)
  find_library(KNOBS_CURL_LIBRARY curl)
endif()
set(knobs_has_curl OFF)
if(TARGET CURL::libcurl)
  set(knobs_has_curl ON)
elseif(KNOBS_CURL_INCLUDE_DIR AND KNOBS_CURL_LIBRARY)
  # This came with libcurl 7.68.
  file(STRINGS ${KNOBS_CURL_INCLUDE_DIR}/curl/multi.h knobs_wakeup REGEX curl_multi_wakeup)
  if(knobs_wakeup)
    set(knobs_has_curl ON)
  endif()
endif()

set(KNOBS_WITH_ETCD AUTO CACHE STRING "Build knobs::etcd: ON, OFF, or AUTO for if libcurl is found")
if(KNOBS_WITH_ETCD STREQUAL AUTO)
  set(KNOBS_WITH_ETCD ${knobs_has_curl})
  if(NOT knobs_has_curl)
    message(STATUS "knobs: libcurl 7.68 or later is not installed, so knobs::etcd is off")
  endif()
elseif(KNOBS_WITH_ETCD AND NOT knobs_has_curl)
  message(FATAL_ERROR "KNOBS_WITH_ETCD needs libcurl 7.68 or later.")
endif()

function(knobs_use_libcurl target)
  if(TARGET CURL::libcurl)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:CURL::libcurl>)
  else()
    target_include_directories(${target} SYSTEM PRIVATE ${KNOBS_CURL_INCLUDE_DIR})
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:${KNOBS_CURL_LIBRARY}>)
  endif()
endfunction()
