# What the tests in this folder share. Each works in a scratch folder outside the
# checkout, on a copy of the user's project.

checkout=$(cd "$(dirname "$0")/../.." && pwd)
source "$checkout/tests/expect.sh" "" .
cp -r "$checkout/tests/consumers" project
sed -n '/^```cpp/,/^```$/{/^```/!p}' "$checkout/README.md" >project/readme.cc

echo 'app: {on: yes}' >a.yaml
echo 'app.wait = "2s"' >a.toml
echo '[app]' >a.ini
echo 'port: 1' >port.yaml

quietly() {
  output=$("$@" 2>&1) || fail "$*"
}

# check_app STANDARD FOLDER checks the programs in FOLDER. If `bare` is set, it
# expects knobs to lack its optional parts.
check_app() {
  run 0 "$2/app" --app_on file
  has '^file.*a duration \(such as' '"app_on": true' "^standard 20$1" '^a task waits 3h$'
  if [[ ${bare-} ]]; then
    run 1 "$2/app" --knobs_file=a.{yaml,toml,ini}
    has 'a.yaml: .*cannot read YAML' 'a.toml: .*cannot read TOML' 'a.ini: .*cannot read INI'
  else
    run 0 "$2/app" --knobs_file=a.{yaml,toml,ini}
    has '"app_on": true' '"app_wait": "2s"'
    run 0 "$2/fleet"
    has 'endpoints is empty'
    run 0 "$2/old_server" --knobs_file=port.yaml
    has '^OK, port 1$'
  fi
  output=$(ldd "$2/app")
  lacks "curl|gflags|httplib${bare+|yaml|inih}"
  echo "Passed: $2"
}

# check_admin FOLDER KNOBSCTL changes an option of the program in FOLDER.
check_admin() {
  run 7 "$1/operated" "$2 -s admin.sock set app_qps=7"
  has '100 -> 7'
}

# link_headers FOLDER NAME... links installed headers into FOLDER, so that a build
# can see them and not the rest of /usr/include.
link_headers() {
  mkdir -p "$1"
  for name in "${@:2}"; do
    ln -s "$(realpath -eq /usr/include/{,*-linux-gnu/}"$name" | head -1)" "$1/$name"
  done
}
