# shellcheck shell=bash
# What the scripts in this folder share. Source it.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build pkg-config libzstd-dev libelf-dev libfmt-dev libcli11-dev
  nlohmann-json3-dev libexpected-dev libgtest-dev libgmock-dev librapidcheck-dev)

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

# configure PRESET [CMAKE OPTION...]: in build/PRESET. With CI=true, warnings are errors.
configure() {
  need "${build_packages[@]}"
  [[ $1 == release ]] || need clang-19 libclang-rt-19-dev llvm-19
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
