# shellcheck shell=bash
# What the scripts in this folder share. Source it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

libraries=(libzstd-dev libelf-dev libcli11-dev nlohmann-json3-dev libgtest-dev libgmock-dev
  librapidcheck-dev)
oldest_gcc=16
oldest_cmake=4.4

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Installs those of the given Debian packages that are missing.
need() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. The equivalents of these are needed: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}" >&2
  as_root apt-get update -qq >&2
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2
}

die() {
  echo "ci/${0##*/}: $1" >&2
  exit 2
}

# from_conda_forge FOLDER PACKAGE...
from_conda_forge() {
  command -v micromamba >/dev/null ||
    die "this needs ${*:2} from conda-forge. Install micromamba, or put these programs on PATH"
  echo "Installing ${*:2}" >&2
  micromamba create -q -y -p "$1" --override-channels -c conda-forge "${@:2}" >&2
}

# is_at_least VERSION COMMAND...: whether the first number that the command prints is that high.
is_at_least() {
  local found
  found=$("${@:2}" 2>/dev/null | grep -oE '[0-9][0-9.]*' | sed -n 1p) || return 1
  printf '%s\n' "$1" "$found" | sort --check=quiet --version-sort
}

need_build_tools() {
  need libc6-dev binutils ninja-build pkg-config "${libraries[@]}"
  is_at_least $oldest_gcc "${CXX:-c++}" -dumpversion && is_at_least $oldest_cmake cmake --version && return
  PATH=$("$root/ci/install-toolchain"):$PATH
}

# The first of apt's sources that is Debian's main archive.
debian_mirror() {
  # shellcheck disable=SC2016  # apt fills this in.
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | sed -n 1p | grep . ||
    die 'apt knows of no Debian mirror. Run apt-get update first'
}

# unpack_debian FOLDER SUITE ARCHITECTURE PACKAGE...: with all that they depend on. It needs no root,
# and uses an apt that believes nothing to be installed.
unpack_debian() {
  local folder suite=$2 state mirror source package
  folder=$(realpath -m "$1")
  state=$folder.apt
  [[ ! -d $folder || -d $state ]] || return 0
  mirror=$(debian_mirror)
  mkdir -p "$state"/{lists,archives}/partial "$state/none"
  : >"$state/status"
  for source in $(printf '%s\n' "${suite%-backports}" "$suite" | uniq); do
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $source main"
  done >"$state/sources.list"
  local apt=(apt-get -qq -o "Dir::State=$state" -o "Dir::State::status=$state/status"
    -o "Dir::Cache=$state" -o "Dir::Etc::sourcelist=$state/sources.list"
    -o "APT::Architecture=$3" -o "APT::Architectures=$3"
    -o "Dir::Etc::sourceparts=$state/none" -o Acquire::Languages=none -o "APT::Sandbox::User=$(id -un)")
  "${apt[@]}" --error-on=any update >&2
  "${apt[@]}" install -y --download-only --no-install-recommends -t "$suite" "${@:4}" >&2
  for package in "$state"/archives/*.deb; do dpkg-deb -x "$package" "$folder"; done
  rm -r "$state"
}

# configure PRESET [CMAKE OPTION...]: in build/PRESET. With CI=true, warnings are errors.
configure() {
  need_build_tools
  [[ $1 == release ]] || need clang-22 libclang-rt-22-dev llvm-22
  local werror=OFF
  [[ ${CI:-} != true ]] || werror=ON
  cmake -S "$root" --preset "$1" --log-level=WARNING -DPERFREF_WERROR="$werror" \
    -UPERFREF_MUTATOR "${@:2}" >/dev/null
}

# build PRESET [TARGET...]
build() {
  configure "$1"
  ninja -C "$root/build/$1" "${@:2}" >&2
}

# Builds the fuzz targets for a long run. Instrumented, the mutator would take most of their time, so
# they get the optimized one, with its own copy of the library hidden from theirs.
build_fuzzers() {
  local hook=LLVMFuzzerCustomMutator object=$root/build/release/mutator.o
  build release perfref-fuzz perfref-mutator
  ld --relocatable --force-group-allocation --undefined "$hook" -o "$object" \
    "$root/build/release/fuzz/mutator/libperfref-mutator.a"
  objcopy --keep-global-symbol "$hook" "$object"
  configure fuzz -DPERFREF_MUTATOR="$object"
  ninja -C "$root/build/fuzz" fuzzers >&2
}
