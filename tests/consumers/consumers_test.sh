#!/usr/bin/env bash
# Builds and runs a user's project in each way of getting knobs, outside the
# checkout. FetchContent sees the last commit, not the working tree.

checkout=$(cd "$(dirname "$0")/../.." && pwd)
source "$checkout/tests/expect.sh" "" .
cp -r "$checkout/tests/consumers" project

quietly() {
  output=$("$@" 2>&1) || fail "$*"
}

check_app() {
  run 0 "$1/app" --app_on file
  has '^file.*a duration \(such as' '"app_on": true'
  echo "Passed: $1"
}

consume() {
  quietly cmake -S project -B "$@"
  quietly cmake --build "$1" --parallel 2
  run 0 "$1/app_test"
  check_app "$1"
}

install_knobs() {
  quietly cmake -S "$checkout" -B "$1" \
    -DKNOBS_BUILD_TESTS=OFF -DKNOBS_BUILD_EXAMPLES=OFF "${@:2}"
  quietly cmake --build "$1" --parallel 2
  quietly cmake --install "$1" --prefix "$1-installed"
  mv "$1-installed" "$1-moved"
}

install_knobs static -DCMAKE_CXX_FLAGS=-Werror
consume find_package -DCMAKE_PREFIX_PATH="$PWD/static-moved" -DVERSION=1.0
! output=$(cmake -S project -B too_new -DCMAKE_PREFIX_PATH="$PWD/static-moved" \
  -DVERSION=99 2>&1) || fail 'version 99 was found'
has 'compatible'

mkdir pkg_config
flags=$(PKG_CONFIG_PATH=$(dirname "$(find "$PWD/static-moved" -name knobs.pc)") \
  pkg-config --cflags --libs knobs)
# With the other compiler, which must name types as the library's did.
quietly clang++-19 -std=c++20 project/app.cc $flags -o pkg_config/app
check_app pkg_config

install_knobs shared -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=ON
quietly cpack --config shared/CPackConfig.cmake -B archive
mkdir unpacked
tar -xf archive/knobs-*.tar.gz -C unpacked --strip-components=1
rm -r shared shared-moved
consume cpack_archive -DCMAKE_PREFIX_PATH="$PWD/unpacked"

consume add_subdirectory -DSUBDIRECTORY="$checkout"
consume fetch_content -DGIT_URL="file://$checkout" -DBUILD_SHARED_LIBS=ON \
  -DGIT_TAG="$(git -C "$checkout" rev-parse HEAD)"
