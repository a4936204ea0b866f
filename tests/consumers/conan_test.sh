#!/usr/bin/env bash
# Creates the Conan package and runs its test package. Nothing is downloaded: each
# dependency is a stand-in for the installed library.

source "$(dirname "$0")/common.sh"
export CONAN_HOME=$PWD/conan

mkdir conan
echo '{"remotes": []}' >conan/remotes.json
quietly conan profile detect

stand_in() {
  quietly conan export project/conan_stand_in.py --no-remote --name="$1" \
    --version="$(pkg-config --modversion "$2")"
}

# create [CONAN_ARGUMENT...] leaves the test package's programs in the folder `built`.
create() {
  rm -rf built project/build
  quietly conan create "$checkout" --test-folder="$PWD/project" --no-remote --build=missing \
    -s build_type=Debug -c tools.build:jobs=2 \
    -c "tools.cmake.cmaketoolchain:extra_variables={'CMAKE_CXX_FLAGS_DEBUG': '-O0'}" "$@"
  has 'PASSED.* 1 test'
  ln -s project/build/* built
}

# With its optional parts off, knobs must ask for nothing else.
stand_in abseil absl_base
stand_in nlohmann_json nlohmann_json
stand_in gtest gtest
create -s compiler.cppstd=20 -o '&:shared=True' -o '&:with_yaml=False' -o '&:with_toml=False' \
  -o '&:with_ini=False'
bare=1 check_app 20 built
[[ ! -e built/fleet ]] || fail 'knobs::etcd was packaged'

stand_in cli11 CLI11
stand_in cpp-httplib cpp-httplib
stand_in gflags gflags
stand_in inih inih
stand_in libcurl libcurl
stand_in libyaml yaml-0.1
stand_in tomlplusplus tomlplusplus
create -s compiler.cppstd=17 -o '&:with_etcd=True' -o '&:with_gflags=True' -o '&:with_admin=True'
check_app 17 built
check_admin built 'conan/p/b/knobs*/p/bin/knobsctl'

quietly conan graph info --requires='knobs/[*]' --no-remote -s os=Macos -s os.version=12.0
has 'knobs needs macOS 13.3'
