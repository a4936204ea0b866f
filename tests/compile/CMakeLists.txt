# Every public header compiles alone. CI names this target in two stages.
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/include
  ${PROJECT_SOURCE_DIR}/include/knobs/*.h)
if(CMAKE_CXX_STANDARD EQUAL 17)
  list(REMOVE_ITEM headers knobs/coroutine.h)
endif()
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
target_link_libraries(headers_alone PRIVATE knobs::knobs knobs::testing)
foreach(header ${headers})
  file(CONFIGURE OUTPUT ${header}.cc CONTENT "#include \"${header}\"\n")
  target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cc)
endforeach()

# The macro, the namespace and the build agree on the version.
file(CONFIGURE OUTPUT same_version.cc CONTENT [[
#include "knobs/config.h"
#if KNOBS_VERSION != @PROJECT_VERSION_MAJOR@ * 10000 + @PROJECT_VERSION_MINOR@ * 100 + @PROJECT_VERSION_PATCH@
#error "KNOBS_VERSION is not the build's version."
#endif
using knobs::v@PROJECT_VERSION_MAJOR@_@PROJECT_VERSION_MINOR@::Config;
static_assert(std::string_view(KNOBS_INTERNAL_THREAD_SYMBOL).find(
    "v@PROJECT_VERSION_MAJOR@_@PROJECT_VERSION_MINOR@8internal") != std::string_view::npos);
]])
add_library(same_version OBJECT ${CMAKE_CURRENT_BINARY_DIR}/same_version.cc)
target_link_libraries(same_version PRIVATE knobs::knobs)

# Every standard refuses the same misuse.
foreach(standard 17 20 23)
  foreach(section MISUSE DISCARD)
    string(TOLOWER refuses_${section}_in_${standard} name)
    knobs_refusal_test(${name} ${CMAKE_CURRENT_SOURCE_DIR}/misuse.cc ${section} ${standard})
  endforeach()
endforeach()

knobs_refusal_test(define_alone ${CMAKE_CURRENT_SOURCE_DIR}/define_alone.cc MISUSE 17)

# The C++ samples of each page, in order, make one source file.
function(samples_of page out)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
  file(READ ${page} text)
  string(REPLACE ";" "<semicolon>" text "${text}")
  string(REGEX MATCHALL "```cpp\n[^`]*```" blocks "${text}")
  string(REGEX REPLACE "```(cpp)?;?" "" code "${blocks}")
  string(REPLACE "<semicolon>" ";" code "${code}")
  get_filename_component(name ${page} NAME_WE)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "@code@" @ONLY)
  set(${out} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc PARENT_SCOPE)
endfunction()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
add_library(doc_samples OBJECT)
target_link_libraries(doc_samples PRIVATE knobs::knobs knobs::testing)
target_compile_options(doc_samples PRIVATE -Wno-c++20-extensions)
if(KNOBS_WITH_GFLAGS)
  target_link_libraries(doc_samples PRIVATE knobs::gflags)
else()
  list(FILTER pages EXCLUDE REGEX /gflags.md$)
endif()
foreach(page ${pages})
  samples_of(${page} source)
  target_sources(doc_samples PRIVATE ${source})
endforeach()

samples_of(${PROJECT_SOURCE_DIR}/README.md source)
add_executable(readme ${source})
target_link_libraries(readme PRIVATE knobs::knobs)
knobs_shell_tests(readme_test.sh ${CMAKE_CURRENT_BINARY_DIR} readme)
