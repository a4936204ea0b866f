source "$(dirname "$0")/../expect.sh"

leak_check() {
  run 1 leaky_test
  has 'left leak_n changed, and now 2 from code at .*leaky_test.cc' \
    'left a guard on leak_n behind' 'left a ScopedContext behind: leak_n=4' \
    'FAILED.*Leaks.Value' 'FAILED.*Leaks.Guard' 'FAILED.*Leaks.Scope' \
    'FAILED.*Leaks.Variable' 'PASSED.* 1 test'
}

all_values() {
  run 1 leaky_test --gtest_also_run_disabled_tests --gtest_filter='*Invalid*:Clean.*'
  has 'AllValues: leak_fixed: allows no override' 'PASSED.* 1 test' '1 FAILED TEST'
}

testing_main() {
  local flags=(--gtest_also_run_disabled_tests --gtest_filter='*Flags.*')
  # A death test runs the program again, which an emulated one cannot do.
  [[ $EMULATOR ]] || { run 0 leaky_test "${flags[@]}" --leak_n=7 && has 'PASSED.* 1 test'; }
  run 1 leaky_test "${flags[@]}" --leak_n=x
  has '^ERROR: leak_n: bad value "x"'
  run 0 leaky_test --gtest_filter='Clean.*' --zebra=1
  has 'neither knobs nor GoogleTest takes --zebra$'
  run 0 leaky_test --help
  has --gtest_filter --leak_n=INT32
}

# Types a line and a tab into an interactive bash, and runs the line. The command
# there only prints its arguments.
bash_completion() {
  ALL_CAP=x run 1 every_type --knobs_print=bash --knobs_print=json
  ALL_CAP=x run 0 every_type --knobs_print=bash
  echo "$output" >completion.bash
  echo 'every_type() { printf "<%s>" "$@"; echo; }' >>completion.bash
  touch app.json
  printf '%s\n' $'--all_sh\t' $'--noall_b\t' $'--all_mode=of\t' $'--all_mode of\t' \
    $'--all_bool=\tf\t' $'--all_names=a,b\t' $'--knobs_print=sc\t' $'--knobs_file=app\t' \
    $'--knobs_explain all_wa\t' $'--all_bool ap\t' $'--all_odd=\t' $'--all_hid\t' \
    $'--all_device=gpu:\t' $'--all_device cpu:1\t' $'--all_device=tpu:-1\t' >lines
  output=$(python3 "$(dirname "$0")/type_into_bash.py" completion.bash every_type <lines)
  has '<--all_share>' '<--noall_bool>' '<--all_mode=off>' '<--all_mode><off>' \
    '<--all_bool=false>' '<--all_names=a,b>' '<--knobs_print=schema>' \
    '<--knobs_file=app.json>' '<--knobs_explain><all_wait>' '<--all_bool><app.json>' \
    "<--all_odd=it's \\$\\(touch ran\\)>" '<--all_hid>' \
    '<--all_device=gpu:0>' '<--all_device><cpu:10>' '<--all_device=tpu:-12>'
  [[ ! -e ran ]] || fail 'a choice was run as a command'
}

child_processes() {
  for way in flags environment; do
    APP_THREADS=2 run 0 parent $way --app_threads=16
    has '^parent 16 32 0 [0-9]+$'
    has "^child $(sed -n 's/^parent //p' <<<"$output")\$"
  done
}

bad_definitions() {
  run 134 bad_definition default
  has 'cannot define "bad_default" at .*bad_definition.cc.*at least 1'
  run 134 bad_enum
  has 'cannot define "bad_enum" at .*an enum needs .choices'
  run 134 bad_literal
  has 'cannot define "bad_literal" at .*bad_literal.cc.*70000'
  run 134 bad_definition cycle
  has 'bad_cycle.*reads the option itself'
  run 0 bad_definition clash
  has 'ALREADY_EXISTS: option bad_clash at .*ABSL_FLAG bad_clash in .*bad_definition.cc'
}

check_of_a_default() {
  ALL_CAP=3 run 1 every_type
  has '^ERROR: all_use: bad value "5" from default.*above the cap'
  ALL_CAP=3 ALL_USE=2 run 0 every_type
  ALL_CAP=3 run 0 every_type --all_use=2
  ALL_CAP=x run 1 every_type --help
  has --all_use
  run 0 required_option
  has '^1 1 2 1 3 3 need_path: bad value .*required$'
}

first_use() {
  run 0 first_use static
  has '^7 7$'
  run 0 first_use write
  has '^OK 8$'
  run 0 first_use once
  has '^1 4$'
  run 134 first_use cycle
  has 'use_(left|right).*reads the option itself'
  run 0 first_use checks
  has '^1 2$'
  run 0 first_use straddle
  has '^OK 1$'
  run 0 first_use fork
  has '^child: 1 7$'
  run 0 first_use latch
  has '^1 1 FAILED_PRECONDITION$'
}

# A real validator accepts our dumps under our schema, and refuses bad values.
json_schema() {
  valid() { "$PYTHON" -m jsonschema --instance <(echo "$1") schema.json; }
  run 0 every_type --knobs_print=schema
  lacks $'\x1b'
  echo "$output" >schema.json
  run 0 every_type --knobs_print=json
  valid "$output"
  run 0 every_type --knobs_print=json --all_share=0.7 --all_double=nan \
    --all_mode=on --all_list=0,inf --all_names=b,a --all_text=$'"\n' \
    --all_quotas=a=1KiB,b=5 --all_pause=1.5s
  valid "$output"
  valid '{"$schema": "schema.json", "all_old": 2, "all_quotas": {"a": 9}, "all_secret": "x"}'
  valid '{"all": {"int": 2, "quotas": {"a": 9}, "mode": "on", "mode-x": {"y": 1}}, "all.port": 1, "x-a": 1}'
  valid '{"all": {"mode": {"x.y": 1}}, "all_mode_x": null}'
  for bad in '{"all": {"int": 0}}' '{"all": {"itn": 1}}' '{"all-int": 0}' '{"all": 1}' \
    '{"all_mode": {"x": {"y": "a"}}}' '{"all_int": 0}' '{"all_int": 2147483648}' '{"all_mode": "x"}' \
    '{"all_list": ["nan"]}' '{"all_list": ["-inf"]}' '{"all_share": "inf"}' \
    '{"all_list": [-1]}' '{"all_double": "x"}' '{"all_itn": 1}' \
    '{"all_quotas": {"a": -1}}' '{"all_quotas": [1]}' '{"all_pause": 5}' '{"all_port": 65536}'; do
    ! valid "$bad" 2>/dev/null || fail "the schema accepts $bad"
  done
}

# GitHub's own renderer shows each URL as it was written, and links to it.
markdown() {
  run 0 every_type --knobs_print=markdown
  output=$(cmark-gfm -e table -e autolink -e strikethrough <<<"$output")
    for html in '<td>&quot;https://a.example/~b/?c=1&amp;d=_e_|f&quot;</td>' \
    'http://a.example/x_y, (http://a.example/~z), *http://a.example/b_(c)* ' \
    ' www.a.example/~w or !http://a.example/?a&amp;amp;b.</td>'; do
[[ $output == *"$html"* ]] || fail "no $html"
  done
}

"$1"
