find_package(benchmark REQUIRED)
find_package(Python3 REQUIRED)

# A read takes about a cycle, so where its loop starts would decide the result.
add_compile_options(-falign-functions=64 -falign-loops=64)

add_library(library_reads SHARED plain_reads.cc)
target_compile_definitions(library_reads PRIVATE IN_LIBRARY)
target_link_libraries(library_reads PRIVATE knobs::knobs benchmark::benchmark)

# Named first, or a program would run the copy inside library_reads.
link_libraries(knobs::knobs knobs::core)

add_executable(hot_paths hot_paths.cc plain_reads.cc)
target_link_libraries(hot_paths PRIVATE benchmark::benchmark)
add_executable(library_paths library_paths.cc)
target_link_libraries(library_paths PRIVATE benchmark::benchmark
  -Wl,--no-as-needed library_reads)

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

foreach(style knobs absl gflags)
  add_custom_command(OUTPUT ${style}_options.cc DEPENDS sources.py
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/sources.py
      ${style} 1000 ${style}_options.cc)
endforeach()
add_executable(start_knobs knobs_options.cc)
add_executable(start_absl absl_options.cc)
if(KNOBS_WITH_GFLAGS)
  add_executable(start_gflags start_gflags.cc gflags_options.cc)
  target_link_libraries(start_gflags PRIVATE knobs::gflags)
endif()

file(GENERATE OUTPUT compiler.txt CONTENT "${CMAKE_CXX_COMPILER};-std=c++20;-DNDEBUG;\
-I$<JOIN:$<TARGET_PROPERTY:growth,INCLUDE_DIRECTORIES>,;-I>")
