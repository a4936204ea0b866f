find_package(benchmark REQUIRED)
find_package(Python3 REQUIRED)

# A read takes about a cycle, so where its loop starts would decide the result.
add_compile_options(-falign-functions=64 -falign-loops=64)

# Abseil is shared here, so a program's size does not count it.
foreach(library core knobs)
  add_executable(size_${library} one_option.cc)
  add_executable(size_${library}_collected one_option.cc)
  target_link_options(size_${library}_collected PRIVATE LINKER:--gc-sections)
  foreach(program size_${library} size_${library}_collected)
    target_link_libraries(${program} PRIVATE knobs::${library} -s)
    target_compile_definitions(${program} PRIVATE PARSES=$<STREQUAL:${library},knobs>)
  endforeach()
endforeach()

add_library(plugin MODULE plain_reads.cc)
target_compile_definitions(plugin PRIVATE IN_LIBRARY)
target_link_libraries(plugin PRIVATE knobs::core absl::flags benchmark::benchmark)
add_executable(plugin_host plugin_host.cc)
target_link_libraries(plugin_host PRIVATE benchmark::benchmark ${CMAKE_DL_LIBS})
target_compile_definitions(plugin_host PRIVATE PLUGIN="$<TARGET_FILE:plugin>")

link_libraries(knobs::knobs)

add_executable(hot_paths hot_paths.cc plain_reads.cc)
target_link_libraries(hot_paths PRIVATE benchmark::benchmark)

# folly's CMake package asks for all of Boost; the settings need only these.
find_library(FOLLY folly)
find_library(GLOG glog)
find_library(FMT fmt)
if(FOLLY)
  get_filename_component(folly_lib ${FOLLY} DIRECTORY)
  target_sources(hot_paths PRIVATE folly_peers.cc)
  target_include_directories(hot_paths SYSTEM PRIVATE ${folly_lib}/../include)
  target_compile_definitions(hot_paths PRIVATE GLOG_USE_GLOG_EXPORT)
  target_link_libraries(hot_paths PRIVATE ${FOLLY} ${GLOG} ${FMT})
endif()

add_executable(growth growth.cc)
add_executable(limits limits.cc)
add_executable(load load.cc)
add_executable(memory memory.cc)
add_executable(yaml_load yaml_load.cc)
target_include_directories(yaml_load SYSTEM PRIVATE ${KNOBS_YAML_INCLUDE_DIR})
target_link_libraries(yaml_load PRIVATE ${KNOBS_YAML_LIBRARY})

function(add_start_up style kind)
  add_custom_command(OUTPUT ${style}_${kind}.cc DEPENDS sources.py
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/sources.py
      ${style} ${kind} 1000 ${style}_${kind}.cc)
  add_executable(start_${style}_${kind} ${style}_${kind}.cc ${ARGN})
endfunction()
foreach(kind plain limited)
  add_start_up(knobs ${kind})
  add_start_up(absl ${kind})
endforeach()
if(KNOBS_WITH_GFLAGS)
  add_start_up(gflags plain start_gflags.cc)
  target_link_libraries(start_gflags_plain PRIVATE knobs::gflags)
endif()

file(GENERATE OUTPUT compiler.txt CONTENT "${CMAKE_CXX_COMPILER};-std=c++20;-DNDEBUG;\
-I$<JOIN:$<TARGET_PROPERTY:growth,INCLUDE_DIRECTORIES>,;-I>")
