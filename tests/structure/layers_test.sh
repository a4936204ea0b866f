source "$(dirname "$0")/../expect.sh"
checkout=$2

layers() {
  output=$(python3 "$checkout/scripts/check_layers.py" 2>&1) || fail 'the check failed'
}

# refused FILE HEADER PATTERN includes HEADER at the end of FILE, in a copy.
refused() {
  rm -rf include src
  cp -r "$checkout/include" "$checkout/src" .
  echo "#include \"$2\"" >>"$1"
  ! output=$(python3 "$checkout/scripts/check_layers.py" . 2>&1) ||
    fail "$1 may include $2"
  has "$3"
}

layers_refuse_mistakes() {
  refused src/thread/read_cache.cc registry/registry.h 'in thread, includes .*registry.h'
  refused src/base/platform.cc ../value/type.h 'in base, includes .*type.h'
  refused src/report/tables.cc knobs/knobs.h 'include each other|which needs api'
  refused src/registry/registry.cc registry/lookup.h 'include each other'
  refused src/flags/mirror.cc absl/flags/internal/flag.h 'mirror.cc uses the internals'
  refused src/etcd/http.cc base/text.h 'http.cc includes a header that is not installed'
  refused src/registry/more.cc registry/lookup.h 'more.cc must first include'
  refused src/api/lookup.cc registry/lookup.h 'lookup.cc is not the one source file'
}

"$1"
