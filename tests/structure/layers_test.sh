source "$(dirname "$0")/../expect.sh"
checkout=$2

layers() {
  output=$(python3 "$checkout/scripts/check_layers.py" 2>&1) || fail 'the check failed'
}

# mistake FILE LINE PATTERN adds LINE to FILE, and expects the check to report it.
expected=()
mistake() {
  mkdir -p "$(dirname "$1")"
  echo "$2" >>"$1"
  expected+=("^$1 $3")
}
includes() { mistake "$1" "#include \"$2\"" "includes .*${2##*/}, which $3"; }

check_copy() {
  ! output=$(python3 "$checkout/scripts/check_layers.py" . 2>&1) || fail 'the check passed'
}

layers_refuse_mistakes() {
  cp -r "$checkout/include" "$checkout/src" .
  includes src/thread/a.cc core/registry.h 'is in a higher folder'
  includes src/base/a.cc ../value/type.h 'is in a higher folder'
  includes src/core/a.cc knobs/config.h 'is in a higher folder'
  includes src/api/a.cc knobs/files.h 'is in a higher folder'
  includes src/files/a.cc report/report.h 'is in a higher folder'
  includes include/knobs/a.h base/text.h 'is not installed'
  for header in core/lookup.h value/format.h files/contents.h knobs/internal/read.h; do
    includes src/report/a.cc $header 'report/ may not use'
  done
  includes src/admin/a.cc core/commit.h 'admin/ may not use'
  includes src/etcd/a.cc base/text.h 'etcd/ may not use'
  for folder in files flags; do
    for header in core/{registry,drafts,source_table}.h option/{state,published}.h; do
      includes src/$folder/a.cc $header "$folder/ may not use"
    done
  done
  for folder in files report flags etcd; do
    for name in registry_mutex commit_mutex State Draft Published; do
      mistake src/$folder/a.cc "F('\"', \"//\", $name);" "names $name,"
    done
  done
  mistake src/flags/a.cc '#include "absl/flags/internal/flag.h"' 'uses the internals'
  mistake src/extras/a.cc '' 'is in none of the folders'
  echo 'FileState f = F("State");  // A Draft.' >src/files/fine.cc
  check_copy
  has "${expected[@]}"
  lacks 'fine\.cc|each other'

  # A module's source file counts as much as its header.
  touch src/core/one.h
  echo '#include "core/two.h"' >src/core/one.cc
  echo '#include "core/one.h"' >src/core/two.h
  check_copy
  has 'include each other: src/core/(one|two) -> src/core/(one|two)'
}

"$1"
