knobs_python_test(links python3 links_test.py)

if(KNOBS_INSTALL AND KNOBS_WITH_YAML AND NOT CMAKE_CROSSCOMPILING)
  knobs_python_test(tutorial python3 tutorial_test.py ${PROJECT_BINARY_DIR})
  set_property(TEST tutorial PROPERTY ENVIRONMENT
    CXX=${CMAKE_CXX_COMPILER} CMAKE_PREFIX_PATH=${absl_DIR})
endif()
