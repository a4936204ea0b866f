# need_packages NAME... installs the missing ones on Debian and Ubuntu. Anywhere
# else, or if that fails, CMake finds or fetches what it needs.
need_packages() {
  command -v apt-get >/dev/null || return 0
  local missing=() sudo=()
  for package; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing with apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq &&
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
      --no-install-recommends "${missing[@]}" >/dev/null ||
    echo "Could not install them; going on without." >&2
}

build_packages=(make libabsl-dev nlohmann-json3-dev libyaml-dev libtomlplusplus-dev
  libinih-dev libgtest-dev libgmock-dev)

# The benchmarks' peers must be release builds, and Debian's Abseil is not. They
# and the compiler that built them come from conda-forge, into PEERS.
PEERS=${PEERS-$PWD/build/peers}
need_peers() {
  [[ ! -d $PEERS/conda-meta ]] || return 0
  command -v micromamba >/dev/null || {
    echo "This needs micromamba, to install Abseil and folly." >&2
    return 1
  }
  echo "Installing Abseil, folly and their compiler into $PEERS"
  micromamba create -q -y -p "$PEERS" -c conda-forge libabseil=20260526 folly \
    gxx_linux-64 benchmark nlohmann_json yaml tomlplusplus
}

# need_tool NAME VERSION [PACKAGE...] puts conda-forge's build of a program on the
# path. Name its packages if they are not called NAME.
TOOLS=${TOOLS-$PWD/build/tools}
need_tool() {
  local prefix=$TOOLS/$1-$2 packages=("${@:3}")
  (($# > 2)) || packages=("$1")
  if [[ ! -x $prefix/bin/$1 ]]; then
    echo "Installing $1 $2 into $prefix"
    micromamba create -q -y -p "$prefix" -c conda-forge "${packages[@]/%/=$2}"
  fi
  PATH=$prefix/bin:$PATH
}

# Installs Python with the tools and peers of the package's tests, into PYTHON_TOOLS.
# That stays off the path, or CMake would find the Abseil that JAX brings.
PYTHON_TOOLS=$TOOLS/python-3.12
need_python_tools() {
  [[ ! -x $PYTHON_TOOLS/bin/mypy ]] || return 0
  echo "Installing Python, its tools and JAX into $PYTHON_TOOLS"
  micromamba create -q -y -p "$PYTHON_TOOLS" -c conda-forge python=3.12 pip nanobind=2.12 \
    scikit-build-core pytest mypy ruff absl-py uvloop jax=0.10.2 'jaxlib=0.10.2=cpu*'
}

# private_apt FOLDER LINE... ARGUMENT... runs apt-get in FOLDER, on the system's own
# mirror, and leaves the system's lists alone. A LINE is such as "deb trixie".
private_apt() (
  mkdir -p "$1/lists/partial" && cd "$1" && shift
  mirror=$(apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE)' |
    awk '$2 == "bookworm" && !seen++ { print $1 }')
  while [[ $1 == deb* ]]; do
    echo "${1% *} $mirror ${1##* } main" && shift
  done >sources.list
  apt=(apt-get -qq -o APT::Sandbox::User="$(id -un)" -o Dir::State::Lists="$PWD/lists"
    -o Dir::Cache="$PWD" -o Dir::State::Status=/dev/null
    -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=-)
  "${apt[@]}" update && "${apt[@]}" "$@"
)

# Unpacks Debian 13's etcd 3.5, without installing it, and names its folder in
# ETCD_3_5 for the tests.
need_etcd_3_5() {
  local root=$TOOLS/etcd-3.5 package
  export ETCD_3_5=$root/usr/bin
  [[ ! -x $ETCD_3_5/etcd ]] || return 0
  echo "Unpacking etcd 3.5 into $root"
  private_apt "$root" "deb trixie" download etcd-client etcd-server
  for package in "$root"/*.deb; do dpkg -x "$package" "$root"; done
}
