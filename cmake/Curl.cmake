# knobs::etcd is built if the parent project has libcurl, or one is installed. It
# is never downloaded, because its TLS library is the user's choice.

set(KNOBS_WITH_ETCD AUTO CACHE STRING "Build knobs::etcd: ON, OFF, or AUTO for if libcurl is found")
if(KNOBS_WITH_ETCD AND NOT TARGET CURL::libcurl)
  find_package(CURL 7.68 QUIET)
endif()
if(KNOBS_WITH_ETCD AND NOT TARGET CURL::libcurl)
  if(NOT KNOBS_WITH_ETCD STREQUAL AUTO)
    message(FATAL_ERROR "KNOBS_WITH_ETCD needs libcurl 7.68 or later.")
  endif()
  message(STATUS "knobs: libcurl 7.68 or later is not installed, so knobs::etcd is off")
  set(KNOBS_WITH_ETCD OFF)
endif()
