# What the shell tests share. A test script defines one function for each case,
# and CTest names the case and the folder of the built programs.

set -euo pipefail
programs=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
ulimit -c 0

fail() {
  printf 'FAILED: %s\nThe output was:\n%s\n' "$1" "${output-}"
  exit 1
}

# run STATUS PROGRAM [ARGUMENT...] keeps the output for `has` and `lacks`.
run() {
  local status=0
  output=$(${EMULATOR-} "$programs/$2${EXE-}" "${@:3}" 2>&1) || status=$?
  [[ ! ${EXE-} ]] || output=${output//$'\r'/}  # Windows ends lines in CR LF.
  [[ $status == "$1" ]] || fail "${*:2} exited with $status, not $1"
}

# Each argument is an extended regular expression for one line.
has() {
  for pattern; do grep -Eq -- "$pattern" <<<"$output" || fail "no $pattern"; done
}
lacks() {
  ! grep -Eq -- "$1" <<<"$output" || fail "unwanted $1"
}
