# Usage: misuse_test.sh SECTION COMPILER [FLAG...]
# The lines that the compiler faults must be the marked lines of the section.

set -euo pipefail
source=$(dirname "$0")/misuse.cc
marked=$(awk "/^#ifdef $1/,/^#endif/ { if (/REFUSED/) print NR }" "$source")
output=$("${@:2}" -fsyntax-only -Werror "-D$1" "$source" 2>&1) || true
faulted=$(grep -E 'error:|required from here|expansion of|instantiation of|requested here' <<<"$output" |
  sed -nE 's/^[^:]*misuse\.cc:([0-9]+):.*/\1/p' | sort -nu)
diff <(echo "$marked") <(echo "$faulted") || {
  grep error <<<"$output"
  exit 1
}
