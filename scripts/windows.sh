# need_windows installs MinGW and Wine, builds the dependencies for Windows from
# Debian's sources into WINDOWS_PREFIX, and starts Wine. Source packages.sh first.

windows_toolchain=$PWD/cmake/MinGW.cmake
# Without the preloader, Wine now and then maps a page over its own heap.
windows_packages=(g++-mingw-w64-x86-64-posix googletest ninja-build wine wine64 wine64-preloader)

# fetch_sources PACKAGE/SUITE... unpacks each one's upstream source into ./PACKAGE.
fetch_sources() {
  private_apt . "deb-src bookworm" "deb-src trixie" source --download-only "$@" >/dev/null
  for package in "${@%/*}"; do
    mkdir -p "$package" && tar -xf "$package"_*.orig.tar.?z -C "$package" --strip-components=1
  done
}

# build_for_windows SOURCE [CMAKE_ARGUMENT...]
build_for_windows() {
  {
    cmake -S "$1" -B "$1.build" --toolchain "$windows_toolchain" -DCMAKE_CXX_STANDARD=17 \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DBUILD_TESTING=OFF \
      -DCMAKE_INSTALL_PREFIX="$WINDOWS_PREFIX" -Wno-dev "${@:2}" &&
      cmake --build "$1.build" --parallel 2 --target install
  } &>"$1.log" || { cat "$1.log"; return 1; }
}

build_windows_dependencies() (
  echo "Building the dependencies for Windows into $WINDOWS_PREFIX"
  cd "$1"
  fetch_sources abseil/bookworm libyaml/bookworm libinih/trixie
  ln -sfn /usr/src/googletest googletest
  build_for_windows abseil -DABSL_PROPAGATE_CXX_STD=ON
  build_for_windows libyaml
  build_for_windows googletest -DCMAKE_CXX_FLAGS_RELEASE=
  # These serve any system.
  mkdir -p "$WINDOWS_PREFIX/share/cmake"
  cp -r /usr/share/cmake/nlohmann_json "$WINDOWS_PREFIX/share/cmake"
  cp -r /usr/include/{nlohmann,toml++} libinih/ini.h "$WINDOWS_PREFIX/include"
  x86_64-w64-mingw32-gcc-posix -O2 -c libinih/ini.c
  x86_64-w64-mingw32-ar rcs "$WINDOWS_PREFIX/lib/libinih.a" ini.o
)

# Debian's ld takes minutes to link a large program that is not optimised. This
# makes CMake use a newer one, in the build folders that it sets up next. Debian's
# g++ has the path of its ld built in, so the new one stands in for collect2.
need_fast_linker() {
  local root=$TOOLS/windows/linker
  [[ -d $root ]] || micromamba create -q -y -p "$root" -c conda-forge ld_impl_win-64=2.45
  ln -sf bin/x86_64-w64-mingw32-ld "$root/collect2"
  export LDFLAGS="-B$root/ -fno-use-linker-plugin"
}

need_windows() {
  need_packages "${build_packages[@]}" "${windows_packages[@]}"
  local root=$TOOLS/windows library
  export WINDOWS_PREFIX=$root/prefix
  mkdir -p "$root"
  [[ -f $WINDOWS_PREFIX/lib/libinih.a ]] || build_windows_dependencies "$root"

  # Wine takes file names and arguments to be in the locale's encoding.
  export WINEPREFIX=$root/wine WINEDEBUG=-all LC_ALL=C.UTF-8 WINEPATH=
  export WINEDLLOVERRIDES="mscoree,mshtml,winedbg.exe="  # No installers, and no debugger.
  for library in libstdc++-6.dll libwinpthread-1.dll; do
    WINEPATH+=$(dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=$library)")\;
  done
  # The first program would start Wine's services, which would keep its output open.
  mkdir -p "$WINEPREFIX"
  trap 'wineserver --kill' EXIT
  wineserver --persistent &>/dev/null </dev/null || true  # It may be running.
  wine wineboot &>/dev/null </dev/null
}
