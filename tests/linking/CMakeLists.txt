set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

function(link_library name kind)
  add_library(${name} ${kind} ${ARGN})
  target_link_libraries(${name} PRIVATE knobs::core)
endfunction()

# The other arguments are object files, in order.
function(link_program name)
  list(TRANSFORM ARGN REPLACE "(.+)" "$<TARGET_OBJECTS:\\1_object>")
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE knobs::knobs)
endfunction()

foreach(name conflicting conflicting_space defines libc_caller libc_names list_options
    loader_host namesakes plugin_host renamed static_reader two_libraries)
  link_library(${name}_object OBJECT ${name}.cc)
endforeach()

link_library(first SHARED library.cc)
link_library(second SHARED library.cc)
target_compile_definitions(first PRIVATE LIBRARY_NAME=kFirst)
target_compile_definitions(second PRIVATE LIBRARY_NAME=kSecond)
link_program(two_libraries two_libraries defines)
target_link_libraries(two_libraries PRIVATE first second)
link_library(conflicting SHARED $<TARGET_OBJECTS:conflicting_object>)
link_program(conflict_in_libraries two_libraries)
target_link_libraries(conflict_in_libraries PRIVATE
  first second -Wl,--no-as-needed conflicting)
link_program(conflict_in_program list_options defines conflicting)

link_program(conflict_in_a_name list_options defines renamed)
link_program(conflict_in_a_string two_libraries conflicting_space)
target_link_libraries(conflict_in_a_string PRIVATE first second)

link_program(libc_names libc_names libc_caller)

link_program(reader_first static_reader defines)
link_program(reader_last defines static_reader)

link_library(first_namesakes_object OBJECT namesakes.cc)
target_compile_definitions(first_namesakes_object PRIVATE FIRST)
link_program(namesakes namesakes first_namesakes)
link_program(namesakes_reversed first_namesakes namesakes)

link_library(archive STATIC $<TARGET_OBJECTS:defines_object>)
link_program(archive_plain list_options)
target_link_libraries(archive_plain PRIVATE archive)
link_program(archive_whole list_options)
target_link_libraries(archive_whole PRIVATE
  -Wl,--whole-archive archive -Wl,--no-whole-archive)

link_library(plugin MODULE plugin.cc)
link_library(context_plugin MODULE guest_plugin.cc)
link_library(transaction_plugin MODULE guest_plugin.cc)
link_program(plugin_host plugin_host)
set_target_properties(plugin_host PROPERTIES ENABLE_EXPORTS ON)
link_library(late_plugin MODULE late_options.cc late_constant.cc)
# A static copy of knobs, or g++'s unique symbols, would keep this plugin loaded
# after dlclose, which hides faults. So it finds knobs in its host.
add_library(busy_plugin MODULE busy_plugin.cc)
target_include_directories(busy_plugin PRIVATE
  $<TARGET_PROPERTY:loader_host_object,INCLUDE_DIRECTORIES>)
target_compile_options(busy_plugin PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
target_link_libraries(busy_plugin PRIVATE absl::status absl::statusor)
link_program(loader_host loader_host)
set_target_properties(loader_host PROPERTIES ENABLE_EXPORTS ON)
add_library(flags_plugin MODULE flags_plugin.cc)
target_link_libraries(flags_plugin PRIVATE absl::flags)
add_executable(adopting_host adopting_host.cc)
target_link_libraries(adopting_host PRIVATE knobs::knobs)
set_target_properties(flags_plugin adopting_host PROPERTIES CXX_VISIBILITY_PRESET default)
add_executable(bare_host bare_host.cc)
target_link_libraries(bare_host PRIVATE ${CMAKE_DL_LIBS})

# The same two libraries at default visibility, each with knobs to itself.
foreach(name First Second)
  string(TOLOWER ${name} file)
  link_library(visible_${file} SHARED library.cc)
  target_compile_definitions(visible_${file} PRIVATE LIBRARY_NAME=k${name})
  target_link_options(visible_${file} PRIVATE -Wl,--exclude-libs,ALL)
  set_target_properties(visible_${file} PROPERTIES CXX_VISIBILITY_PRESET default)
endforeach()
link_program(visible_libraries two_libraries)
target_link_libraries(visible_libraries PRIVATE visible_first visible_second)

get_target_property(kind knobs_core TYPE)
string(TOLOWER copies_of_${kind} copies)
knobs_shell_tests(linking_test.sh ${CMAKE_CURRENT_BINARY_DIR}
  hidden_libraries conflicts libc_names static_order archive_members namesakes plugins
  adopted_plugin plugin_defaults plugins_in_the_loader ${copies})
