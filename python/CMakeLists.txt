# The module knobs._core. pip builds this, and installs knobs inside the package.

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind 2 CONFIG REQUIRED)

nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS
  src/define.cc src/interpreter.cc src/module.cc src/option.cc src/overrides.cc src/values.cc)
target_link_libraries(_core PRIVATE knobs)
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(_core PROPERTIES
  INSTALL_RPATH $ORIGIN/${CMAKE_INSTALL_LIBDIR} UNITY_BUILD ${KNOBS_UNITY_BUILD})

# Unlike a RUNPATH, an RPATH leaves Python's own in force. So in a conda environment
# this loads that one's libstdc++, which the packages imported later need.
target_link_options(_core PRIVATE LINKER:--disable-new-dtags)

# A wheel has no links, so each library has one name.
set_property(TARGET knobs knobs_core PROPERTY VERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

install(TARGETS _core LIBRARY DESTINATION .)
install(DIRECTORY include/knobs TYPE INCLUDE)
