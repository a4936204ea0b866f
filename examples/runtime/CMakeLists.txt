cmake_minimum_required(VERSION 3.22)
project(runtime LANGUAGES CXX)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
execute_process(COMMAND ${Python_EXECUTABLE} -m knobs --cmake-dir
  OUTPUT_VARIABLE knobs_DIR OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(knobs 1.2 REQUIRED)

# runtime/__init__.py imports knobs first, which loads the library that these need.
foreach(module compiler executor)
  nanobind_add_module(${module} ${module}.cc)
  target_link_libraries(${module} PRIVATE knobs::core)
  install(TARGETS ${module} LIBRARY DESTINATION runtime)
endforeach()
