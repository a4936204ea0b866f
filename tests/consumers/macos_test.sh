#!/usr/bin/env bash
# Compiles and links shared libraries of knobs, and a user's programs, for macOS
# with zig. Nothing here can run them.

source "$(dirname "$0")/common.sh"
export ZIG_GLOBAL_CACHE_DIR=${ZIG_GLOBAL_CACHE_DIR-$PWD/zig_cache}

# With the annotations, libc++ refuses what Apple's copy lacks in that version.
cat >c++ <<'END'
#!/bin/sh
annotations=_LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS
exec zig c++ -target aarch64-macos.13.3 -O0 -g0 -fno-sanitize=undefined \
  -U$annotations -D$annotations=1 "$@"
END
chmod +x c++

# The dependencies' headers serve any system, but their libraries do not. So their
# targets are empty, and their symbols stay undefined.
link_headers headers absl curl gtest ini.h nlohmann toml++ yaml.h
{
  echo "include_directories(SYSTEM $PWD/headers)"
  for target in $(pkg-config --list-package-names | sed -n 's/^absl_/absl::/p') yaml inih::inih \
    CURL::libcurl GTest::gtest nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus; do
    echo "add_library($target INTERFACE IMPORTED)"
  done
} >dependencies.cmake

# CMake asks this program whether macOS is new enough for run paths.
printf '#!/bin/sh\necho 13.3\n' >sw_vers
chmod +x sw_vers
PATH=$PWD:$PATH

warnings='-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wthread-safety -Werror'
quietly cmake -S project -B macos -DSUBDIRECTORY="$checkout" -DBUILD_SHARED_LIBS=ON \
  -DKNOBS_WITH_GFLAGS=OFF \
  -DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_VERSION=22.4 -DCMAKE_CXX_COMPILER="$PWD/c++" \
  -DCMAKE_INSTALL_NAME_TOOL=llvm-install-name-tool-19 -DCMAKE_BUILD_WITH_INSTALL_RPATH=ON \
  -DCMAKE_PROJECT_consumer_INCLUDE="$PWD/dependencies.cmake" -DOPTIONS="${warnings// /;}" \
  -DCMAKE_{EXE,SHARED}_LINKER_FLAGS=-Wl,-undefined,dynamic_lookup
quietly cmake --build macos --parallel 2

# Every other symbol must come from knobs, from libc++ or from macOS.
for file in macos/knobs/src/libknobs{_core,,_etcd}.dylib macos/{app,app_test,fleet,host}; do
  quietly llvm-nm-19 -mu "$file"
  has '\(from libSystem\)'
  output=$(grep -Ev '\(from lib|external _(_Z[A-Z]*(4absl|7testing)|Absl|FLAGS_|yaml_|ini_|curl_)' <<<"$output" || true)
  lacks .
done
quietly llvm-otool-19 -l macos/knobs/src/libknobs.dylib
has 'path @loader_path ' 'name @rpath/libknobs_core'
echo 'Passed: macos'
