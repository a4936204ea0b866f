source "$(dirname "$0")/../expect.sh"

hidden_libraries() {
  run 0 two_libraries --link_n=2 --link_text=flag --link_on file
  has '^positional: file$' '^flags: 2 1 flag, 2 1 flag, 2 1 flag$' \
    '^set: 3 1 flag, 3 1 flag, 3 1 flag$' \
    '^guards: 9 1 guarded, 9 1 guarded, 9 1 guarded$' \
    '^after: 3 1 flag, 3 1 flag, 3 1 flag$'
}

conflicts() {
  run 134 conflict_in_libraries
  has link_n 'shared_options.h:[0-9]+' 'conflicting.cc:[0-9]+' 'another default' \
    'libconflicting.so' 'lib(first|second).so|in .*conflict_in_libraries'
  run 134 conflict_in_a_string
  has link_text 'conflicting_space.cc:[0-9]+'
  run 134 conflict_in_program
  has link_n 'defines.cc:[0-9]+' 'conflicting.cc:[0-9]+'
  run 134 conflict_in_a_name
  has 'cannot define "link_other" at .*renamed.cc:[0-9]+: its C[+][+] variable is the option link_n'
}

adopted_plugin() {
  local load=--load=$programs/libflags_plugin.so
  LATE_PLUGIN_FLAG=7 run 0 adopting_host "$load"
  has '^plugin_flag = 7 from variable LATE_PLUGIN_FLAG$' '^the plugin has 7$'
  LATE_PLUGIN_FLAG=7 run 0 adopting_host "$load" --plugin_flag 3
  has '^plugin_flag = 3 from flag' 'hides 7' 'hides 1 from default' '^the plugin has 3$'
  run 1 adopting_host --plugin_flag=3 "$load"
  has "Unknown command line flag 'plugin_flag'"
}

libc_names() {
  run 0 libc_names
  has '^libc: 27 -1$' '^options: 18 1$'
}

static_order() {
  for program in reader_first reader_last; do
    run 0 $program
    has '^constructor: d{40}$' '^destructor: s{30}$'
    ORDER_TEXT=variable run 0 $program
    has '^constructor: variable$'
  done
}

archive_members() {
  run 0 archive_plain
  lacks order_text
  run 0 archive_whole
  has order_text
}

plugins() {
  PLUGIN_NAMES=env run 0 plugin_host "$programs" --link_n=2 --plugin_n=5 \
    --undefok=plugin_n
  has '^parse: OK$' '^first: 5 env 2 0 default$' \
    '^open: 5 options, OK, 5, OK, .*unlucky$' \
    '^closed: 5 options, OK, 5, OK, .*unlucky$' '^again: 5 env 2 0 guarded$' \
    '^link_n = 7 from override at .*guest_plugin.cc' \
    'hides 8 from code at .*guest_plugin.cc'
}

plugin_defaults() {
  run 0 loader_host "$programs" late
  has '^no: 0$' 'late_dir +"/a/.*/name/kernels"' 'late_log +"/a/.*/name/log"'
  run 0 loader_host "$programs" late --late_older=x
  has 'late_log +"x"'
}

plugins_in_the_loader() {
  run 0 loader_host "$programs" default
  has '^worker: 5 6$' '^/a/.*/name/kernels$'
  run 0 loader_host "$programs" reopen
  has '^host_n = 9 from override at .*busy_plugin.cc' 'hides 8 from code at .*busy_plugin.cc'
}

namesakes() {
  for program in namesakes namesakes_reversed; do
    FIRST_LEVEL=kError OTHER_LEVEL=7 run 0 $program
    has '^own: OK$' '^other: .*not this Shape' '^first_level: ERROR$' '^other_level: 7$'
    lacks '^own: [^O]|^other: OK'
  done
}

# The limits that docs/building.md states, and their remedy.
copies_of_static_library() {
  run 0 bare_host "$programs"
  has '^3 0 default, 1 0 default$'
  run 134 visible_libraries
  has 'link_n at .* belongs to another static copy of knobs'
}
copies_of_shared_library() {
  run 0 bare_host "$programs"
  has '^3 0 default, 3 0 default$'
  run 0 visible_libraries
  has '^set: 3 0 default, 3 0 default, 3 0 default$'
}

"$1"
