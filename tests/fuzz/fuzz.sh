# Usage: fuzz.sh FUZZER [LIBFUZZER_FLAG...], as in -max_total_time=600.

set -euo pipefail
corpus=$(mktemp -d)
trap 'rm -rf "$corpus"' EXIT

seeds=(
  'bon' 'i-0x5' 'u1_000' 'd-1e-9' 'finf' 't1h30m0.5s' 'e ON' 'la, b' 'v0.1,2' 'o'
  $'--b\n--nob\n-i\n3\n--old=4\nx\n--\n--s=a'
  $'--o\n--\n--s=a\n--\n--b'
  $'--knobs_print=schema\n--knobs_explain\nl\n--knobs_preset=p\n\xe2\x80\x93s=a'
  '{"b": true, "I": "8", "n": -9.0, "u": 18446744073709551615, "f": 0.1, "d": "nan"}'
  $'\xef\xbb\xbf/* a */ {"$schema": {}, "s": "\\u00e9\\n", "t": "1s", // b\n "e": "on"}'
  'w0o17' 'y1.5 GiB' 'c1h2ms' 'g0.1s' 'ma=b,c==' 'q{"a": 1kB, "": "2"}' 'l["a\u00e9", "\x41"]'
  $'# c\r\n --q=a=1\n--q\n-b=2\nprog\n--s a\n@' '{"m": {"a,": "b"}, "y": 1e3, "q": "a=1Ki", "c": "1s"}'
  '{"l": ["a,b", ""], "o": null, "v": [1, "inf", 2e-3]}'
  $'.a: &a {b: 2}\ns:\n  a:\n    <<: [*a]\nf: !!float .inf\nl: [x, "y"] # c\no: ~\nm:\n  k: |\n    t\n---\n'
  $'d = 1_0.5\nl = [\'a\', """b""", 1979-05-27]\nm = {"é" = 0x1}\n[s]\na.b = 2 # c\n[[x]]\n'
  $'# c\r\nexport S="a\\n\\$b" # d\nO=\'\'\nI = 3\nL=a,b\nX=${Y}\nexport B\n'
  'r[{"p": 1, "aB": {"k": "v"}, "r": [{"p": "2", "e": null}]},]' 'a{"b": [1.0, -0, "x", {}]}' 'k+b,-a'
  $'r:\n- p: ${P:-1}\n  a: {b: {k: "${H}$${H}"}}\na: [0x1, .5, \'${H}\', ~]\nj: {x: [1, null]}\nk:\n'
  $'[[r]]\np = 1\n[[r.r]]\np = 2\n[a]\nb = [inf, "${H}"]\n'
  $'; c\nb\nl =\n  a\n  "b" # c\ns = \'${H}\' ; d\n[s.a]\nb: ${P:-2}\n[m]\nk = v\n'
  $'X=${H}\nL=${X},\\${H}\nR=[{"p": 1}]\n' $'--noz\n--k=+b\n--k=-b\n-a={"b": 1}\n# c\n'
)
for i in "${!seeds[@]}"; do printf %s "${seeds[i]}" >"$corpus/$i"; done

# Warnings and reports are muted; run the fuzzer on a saved input to see them.
"$1" -seed=1 -max_len=512 -close_fd_mask=3 -verbosity=0 -print_funcs=0 \
  -print_final_stats=1 "${@:2}" "$corpus"
