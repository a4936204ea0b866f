# Links `target` to the project's own GoogleTest, or else to an installed one.
# The choice waits for the end of `directory`, because the project may bring its
# GoogleTest after knobs, and needs none unless it uses knobs::testing.
function(knobs_link_googletest target directory)
  cmake_language(EVAL CODE "
    cmake_language(DEFER DIRECTORY [[${directory}]]
                   CALL knobs_link_googletest_now ${target})")
endfunction()

function(knobs_link_googletest_now target)
  if(NOT TARGET GTest::gtest)
    find_package(GTest CONFIG QUIET)
  endif()
  if(TARGET GTest::gtest)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:GTest::gtest>)
  endif()
endfunction()
