#!/usr/bin/env bash
# Builds and runs a user's project in each way of getting knobs, outside the
# checkout. FetchContent sees the last commit, not the working tree.

source "$(dirname "$0")/common.sh"
strict='-Wall -Wextra -Wpedantic -Werror'

# consume STANDARD FOLDER [CMAKE_ARGUMENT...] expects the app to get STANDARD.
consume() {
  quietly cmake -S project -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -B "${@:2}"
  quietly cmake --build "$2" --parallel 2
  run 0 "$2/app_test" --app_m=7
  APP_MODE=fast run 0 "$2/readme" --app_threads=8
  has '^fast on 8 threads$' '^fast on 1 threads$'
  check_app "$1" "$2"
}

# refused PATTERN FOLDER [CMAKE_ARGUMENT...] expects configuring to fail.
refused() {
  ! output=$(cmake -S project -B "${@:2}" 2>&1) || fail "${*:2} was accepted"
  has "$1"
}

install_knobs() {
  quietly cmake -S "$checkout" -B "$1" \
    -DKNOBS_BUILD_TESTS=OFF -DKNOBS_BUILD_EXAMPLES=OFF "${@:2}"
  quietly cmake --build "$1" --parallel 2
  quietly cmake --install "$1" --prefix "$1-installed"
  mv "$1-installed" "$1-moved"
}

install_knobs static -DCMAKE_CXX_FLAGS=-Werror
installed=-DCMAKE_PREFIX_PATH=$PWD/static-moved
consume 17 find_package "$installed" -DVERSION=1.0
check_admin find_package static-moved/bin/knobsctl
[[ -f static-moved/share/bash-completion/completions/knobsctl ]] || fail 'no completion was installed'
consume 17 find_package_17 "$installed" -DVERSION=1.1 -DCMAKE_CXX_FLAGS="-std=c++17 $strict"
consume 20 find_package "$installed" -DAPP_STANDARD=20
for version in 0.9 1.99 2.0; do
  refused compatible "version_$version" "$installed" -DVERSION=$version
done

# knobs must not put a flag of its own after the project's.
for standard in 17 23; do
  quietly cmake -S project -B "options_$standard" "$installed" -DOPTIONS=-std=c++$standard \
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  output=$(<"options_$standard/compile_commands.json")
  has "std=c[+][+]$standard"
  lacks 'std=gnu'
done

mkdir pkg_config
packages=$(dirname "$(find "$PWD/static-moved" -name knobs.pc)")
flags=$(PKG_CONFIG_PATH=$packages pkg-config --cflags --libs knobs)
quietly clang++-19 -std=c++17 $strict project/fleet.cc -o pkg_config/fleet \
  $(PKG_CONFIG_PATH=$packages pkg-config --cflags --libs knobs-etcd)
quietly clang++-19 -std=c++17 $strict project/old_server.cc -o pkg_config/old_server \
  $(PKG_CONFIG_PATH=$packages pkg-config --cflags --libs knobs-gflags)
quietly clang++-19 -std=c++17 $strict project/operated.cc -o pkg_config/operated \
  $(PKG_CONFIG_PATH=$packages pkg-config --cflags --libs knobs-admin)
check_admin pkg_config static-moved/bin/knobsctl
# The other compiler, in another standard, must name every type and function as
# the library's did.
quietly clang++-19 -std=c++17 $strict project/app.cc $flags -o pkg_config/app
check_app 17 pkg_config
quietly clang++-19 -std=c++17 $strict project/app_test.cc static-moved/share/knobs/testing_main.cc \
  $flags $(pkg-config --cflags --libs gtest) -o pkg_config/app_test
run 0 pkg_config/app_test --app_m=7
for release in 1_0 1_1; do
  quietly clang++-19 -std=c++17 $strict "$checkout/tests/release/release_$release.cc" \
    $flags $(pkg-config --cflags --libs gtest) -o pkg_config/release
  run 0 pkg_config/release "$checkout/tests/release/stored_by_$release"
done

install_knobs shared -DCMAKE_BUILD_TYPE=None -DBUILD_SHARED_LIBS=ON
quietly cpack --config shared/CPackConfig.cmake -B archive
mkdir unpacked
tar -xf archive/knobs-*.tar.gz -C unpacked --strip-components=1
rm -r shared shared-moved
consume 17 cpack_archive -DCMAKE_PREFIX_PATH="$PWD/unpacked"
check_admin cpack_archive unpacked/bin/knobsctl

install_knobs bare -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-Werror \
  -DKNOBS_WITH_YAML=OFF -DKNOBS_WITH_TOML=OFF -DKNOBS_WITH_INI=OFF -DKNOBS_WITH_ETCD=OFF \
  -DKNOBS_WITH_GFLAGS=OFF -DKNOBS_WITH_ADMIN=OFF
bare=1 consume 17 find_bare -DCMAKE_PREFIX_PATH="$PWD/bare-moved"
output=$(cat find_bare/CMakeFiles/app.dir/link.txt; find bare-moved -name knobs.pc -exec cat {} +)
lacks yaml
[[ ! -e find_bare/fleet && ! -e bare-moved/bin ]] || fail 'an optional part was installed'

consume 17 add_subdirectory -DSUBDIRECTORY="$checkout" -DPARENT_HAS_ABSEIL=ON \
  -DCMAKE_CXX_STANDARD=17 -DCMAKE_CXX_FLAGS="$strict"
check_admin add_subdirectory static-moved/bin/knobsctl
output=$(<add_subdirectory/compile_commands.json)
lacks '[+][+]2[0-9a-z] '

# An Abseil that is too old is never loaded. A newer installed one is used if
# there is one, and otherwise the pinned one, for which a stand-in reports.
mkdir -p old/absl pinned
echo 'message(FATAL_ERROR "The old Abseil was loaded.")' >old/absl/abslConfig.cmake
echo 'set(PACKAGE_VERSION 20210324)' >old/absl/abslConfigVersion.cmake
echo 'message(FATAL_ERROR "The pinned Abseil, in ${CMAKE_CXX_STANDARD}")' >pinned/CMakeLists.txt
with_old=(-DSUBDIRECTORY="$checkout" -DCMAKE_PREFIX_PATH="$PWD/old"
  -DFETCHCONTENT_SOURCE_DIR_ABSL="$PWD/pinned")
quietly cmake -S project -B old_and_new "${with_old[@]}"
has 'passing over Abseil 20210324'
quietly cmake -S project -B old_and_installed "$installed;$PWD/old"
new=$(sed -n 's/^absl_DIR:PATH=//p' old_and_new/CMakeCache.txt)
with_old+=(-DCMAKE_IGNORE_PATH="$new;${new#/usr}")
refused 'The pinned Abseil, in 20' old_alone "${with_old[@]}" -DCMAKE_CXX_STANDARD=20
echo 'Passed: old_abseil'

consume 17 fetch_content -DGIT_URL="file://$checkout" -DBUILD_SHARED_LIBS=ON -DKNOBS_WITH_ADMIN=OFF \
  -DGIT_TAG="$(git -C "$checkout" rev-parse HEAD)"
