# Usage: refusal_test.sh SOURCE SECTION COMPILER [FLAG...]
# The compiler must refuse the lines of `#ifdef SECTION` that are marked REFUSED,
# and no others.

set -euo pipefail
marked=$(awk "/^#ifdef $2/,/^#endif/ { if (/REFUSED/) print NR }" "$1")
output=$("${@:3}" -fsyntax-only -Werror "-D$2" "$1" 2>&1) || true
refused=$(grep -E 'error:|required from here|expansion of|instantiation of|requested here' <<<"$output" |
  sed -nE "s/^[^:]*$(basename "$1"):([0-9]+):.*/\1/p" | sort -nu)
diff <(echo "$marked") <(echo "$refused") || {
  grep error <<<"$output"
  exit 1
}
