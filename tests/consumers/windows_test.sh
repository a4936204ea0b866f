#!/usr/bin/env bash
# Builds a user's project against knobs for Windows, as installed DLLs and as
# installed static libraries, and runs it under Wine. It needs need_windows, and
# the build of the preset `windows`.

source "$(dirname "$0")/common.sh"
export EMULATOR=wine EXE=.exe
toolchain=(--toolchain "$checkout/cmake/MinGW.cmake")

for part in ADMIN ETCD GFLAGS; do
  ! output=$(cmake -S "$checkout" -B "no_$part" "${toolchain[@]}" -DKNOBS_WITH_$part=ON 2>&1) ||
    fail "$part was accepted"
  has "knobs::${part,,} is not ported to Windows"
done

# consume FOLDER BUILD installs BUILD, and checks what holds for both kinds.
consume() {
  quietly cmake --install "$2" --prefix "$1-installed"
  quietly cmake -S project/windows -B "$1" "${toolchain[@]}" \
    -Dknobs_DIR="$PWD/$1-installed/lib/cmake/knobs" \
    -DCMAKE_CXX_FLAGS='-Wall -Wextra -Wpedantic -Werror'
  quietly cmake --build "$1" --parallel 2
  [[ ! -d $1-installed/bin ]] || cp "$1"-installed/bin/*.dll "$1"

  run 0 "$1/app_test" --app_m=7
  app_Mode=fast run 0 "$1/readme" --app_threads=8
  has '^fast on 8 threads$' '^fast on 1 threads$'
  run 0 "$1/app" --knobs_file=a.{yaml,toml,ini}
  has '"app_on": true' '"app_wait": "2s"' '^a task waits 3h$'

  # In argv, each of these words is "??".
  run 0 "$1/echo" --own 中国 --echo_on --echo_text 日本 한글 'a "é" b\'
  has '^日本 1 한글 a "é" b\\$'
  run 1 "$1/echo" --own 中国 日本
  has '^ERROR: argv has lost letters'
  ECHO_TEXT=日本😀 run 0 "$1/echo"
  has '^日本😀 0$'
  mkdir -p 日本
  printf '\xef\xbb\xbf--echo_text=é\r\n' >日本/é.flags
  for flag in --flagfile --knobs_file; do
    run 0 "$1/echo" "$flag=Z:${PWD//\//\\}\\日本\\é.flags"
    has '^é 0$'
  done
  echo "Passed: $1"
}

consume dll "$checkout/build/windows"
run 0 dll/host --win_n=2 --win_text=given
has '^flags: 2 given, 2 given, 2 given$' '^another thread: 2 given, 2 given, 2 given$' \
  "^overrides: 3 the plugin's, 3 the plugin's, 3 the plugin's$" '^freed: .*unlucky'

# MinGW patches code that uses a DLL's variable with no mark. MSVC would not link it.
quietly x86_64-w64-mingw32-nm dll/*.exe dll/*.dll
has ' __imp__ZN5knobs.*thread_state_place'
lacks ' __fu[0-9]+__ZN5knobs'

# Wine cannot make a symlink, but it follows those of a Kubernetes volume.
mkdir -p volume/..1
echo mounted >volume/..1/echo_text
ln -s ..1 volume/..data
ln -s ..data/echo_text volume/echo_text
run 0 dll/echo --knobs_file=volume
has '^mounted 0$'

quietly cmake -S "$checkout" -B knobs "${toolchain[@]}" -DCMAKE_CXX_FLAGS=-Werror \
  -DKNOBS_BUILD_TESTS=OFF -DKNOBS_BUILD_EXAMPLES=OFF
quietly cmake --build knobs --parallel 2
consume static knobs
run 3 static/host
has 'win_n at .* belongs to another static copy of knobs; link a shared knobs'
