foreach(library knobs_core knobs)
  target_compile_options(${library} PRIVATE -fsanitize=fuzzer-no-link)
endforeach()

add_library(fuzz_harness OBJECT harness.cc)
target_link_libraries(fuzz_harness PUBLIC knobs::knobs)
foreach(fuzzer argv_fuzzer file_fuzzer flagfile_fuzzer text_fuzzer)
  add_executable(${fuzzer} ${fuzzer}.cc)
  target_link_libraries(${fuzzer} PRIVATE fuzz_harness)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  # Compared values include addresses, which would make each run a new one.
  add_test(NAME ${fuzzer} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/fuzz.sh
    $<TARGET_FILE:${fuzzer}> -runs=500 -use_cmp=0)
endforeach()
