#!/usr/bin/env bash
# Builds and runs a user's project with Bazel. Nothing is downloaded: each module
# that MODULE.bazel names is replaced by a stand-in for the installed library.

source "$(dirname "$0")/common.sh"

number=$(sed -n 's/^#define KNOBS_VERSION //p' "$checkout/include/knobs/version.h")
output=$(<"$checkout/MODULE.bazel")
has "^    version = \"$((number / 10000)).$((number / 100 % 100)).$((number % 100))\",$"

# Bazel finds its own libraries only if it is unpacked inside its installation.
prefix=$(dirname "$(dirname "$(command -v bazel)")")
bazel() {
  (cd project && JAVA_HOME=$prefix/lib/jvm CC=gcc command bazel --batch --nohome_rc \
    --output_base="$scratch/output" "$@")
}

mkdir registry
cat >project/.bazelrc <<END
common --registry=file://$PWD/registry --repository_disable_download
common --noenable_workspace --lockfile_mode=off --override_module=knobs=$checkout
build --spawn_strategy=processwrapper-sandbox --cxxopt=-std=c++17
build --copt=-Wextra --copt=-Werror --copt=-fvisibility=hidden
test --test_output=errors
END

# module NAME adds an empty module.
module() {
  mkdir -p "modules/$1"
  echo "module(name = '$1')" >"modules/$1/MODULE.bazel"
  touch "modules/$1/BUILD"
  echo "common --override_module=$1=$PWD/modules/$1" >>project/.bazelrc
}

# library FOLDER NAME [LINK_OPTION...] adds a target for an installed library.
library() {
  mkdir -p "modules/$1"
  echo "cc_library(name = '$2', linkopts = '${*:3}'.split(' ') if $# > 2 else [],
    visibility = ['//visibility:public'])" >>"modules/$1/BUILD"
}

# Bazel's own tools depend on these.
for name in apple_support bazel_skylib buildozer platforms protobuf rules_cc rules_java \
  rules_license rules_proto rules_python zlib; do
  module $name
done
cp -r "$(bazel info install_base 2>/dev/null)"/platforms/. modules/platforms
echo "use_repo(use_extension('//host:extension.bzl', 'host_platform'), 'host_platform')" \
  >>modules/platforms/MODULE.bazel
cp -rL /usr/share/bazel/tools/skylib/rules modules/bazel_skylib
echo >modules/bazel_skylib/rules/BUILD
mkdir modules/rules_cc/cc
touch modules/rules_cc/cc/BUILD
for rule in cc_binary cc_library cc_test cc_toolchain cc_toolchain_suite; do
  echo "$rule = native.$rule"
done >modules/rules_cc/cc/defs.bzl

for name in abseil-cpp cli11 cpp-httplib gflags googletest libyaml nlohmann_json tomlplusplus; do
  module $name
done
library cli11 cli11
library cpp-httplib httplib -lcpp-httplib
# Debian's build has these features, which change the layout of its classes.
sed -i "s/^cc_library(/&defines = '$(pkg-config --cflags-only-other cpp-httplib)'.replace('-D', '').strip().split(' '), /" \
  modules/cpp-httplib/BUILD
library gflags gflags -lgflags
library googletest gtest -lgtest
library libyaml libyaml -lyaml
library inih inih -linih
touch modules/inih/REPO.bazel
echo "common --override_repository=knobs~~_repo_rules~inih=$PWD/modules/inih" >>project/.bazelrc
library nlohmann_json json
touch modules/tomlplusplus/toml.hpp
link_headers modules/tomlplusplus/include toml++

# pkg-config knows //absl/flags:parse as absl_flags_parse, and //absl/strings:cord
# as absl_cord. So a program links only what the targets that it uses would bring.
while IFS=: read -r folder name; do
  name=${name:-$folder}
  package=absl_${folder}_$name
  pkg-config --exists "$package" || package=absl_$name
  [[ $name != string_view && $name != flag ]] || package=absl_$folder
  options=$(pkg-config --libs "$package")
  library "abseil-cpp/absl/$folder" "$name" $options
done < <(sed -n 's|.*"@abseil-cpp//absl/\(.*\)",|\1|p' "$checkout/BUILD.bazel" | sort -u)

quietly bazel test //...
has 'app_test +PASSED'
check_app 17 project/bazel-bin
quietly bazel build @knobs//:knobsctl
check_admin project/bazel-bin 'project/bazel-bin/external/knobs*/knobsctl'

# This is the trap that docs/building.md describes, and its cure.
run 0 project/bazel-bin/app file
has library_kept
lacks library_dropped

for kind in '' dynamic_; do
  run 0 "project/bazel-bin/${kind}host" "project/bazel-bin/${kind}plugin.so"
  has '^plugin: OK$'
done

# With the optional parts off, their modules are not even opened.
echo 'fail("A module that is not needed was loaded.")' |
  tee modules/{cli11,cpp-httplib,gflags,googletest,inih,libyaml,tomlplusplus}/BUILD >/dev/null
rm modules/tomlplusplus/toml.hpp
quietly bazel build //:app --@knobs//:with_{yaml,toml,ini}=false
bare=1 check_app 17 project/bazel-bin
