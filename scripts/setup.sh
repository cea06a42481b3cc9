# shellcheck shell=bash
# What scripts/run, scripts/test and .ci/run share: installing packages, and building into build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

# Debian's and Ubuntu's names. Callers add to both lists before they call install_packages.
packages=(cmake ninja-build g++ libboost-context-dev)
llvm_packages=(clang-22 lld-22 llvm-22-dev libclang-22-dev)

say() { printf 'lanewise: %s\n' "$*" >&2; }

die() {
  say "error: $*"
  exit 1
}

have() { command -v "$1" >/dev/null; }

# Prints those of the named packages that are not installed.
missing() {
  local package
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null) == installed* ]] ||
      echo "$package"
  done
}

apt_options=()
apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq --yes --no-install-recommends
    "${apt_options[@]}" "$@")
  if [[ $(id -u) != 0 ]]; then command=(sudo "${command[@]}"); fi
  "${command[@]}" >&2
}

# Debian 12 has clang 22 in its security suite, which a minimal root does not list. The suite is then taken from
# the system's own mirror, with no change to apt's settings. It serves every package, as one from the main suite
# may need an older version of a library than clang has brought in.
choose_apt_sources() {
  local sources mirror parts=$build/apt-sources
  # shellcheck disable=SC2016  # apt expands these
  sources=$(apt-get indextargets --no-release-info --format '$(RELEASE) $(REPO_URI)') || return 0
  mirror=$(sed -n '\|^bookworm .*/debian/$|{s|^bookworm ||; s|/$||p; q}' <<<"$sources")
  [[ -n $mirror && $sources != *bookworm-security* ]] || return 0

  say "also using bookworm-security, which has clang 22 and which apt's sources here leave out"
  rm -rf "$parts" && mkdir -p "$parts"
  cp -r /etc/apt/sources.list.d/. "$parts" 2>/dev/null || true
  echo "deb $mirror-security bookworm-security main" >"$parts/security-for-lanewise.list"
  apt_options=(-o "Dir::Etc::SourceParts=$parts")
}

install_with_apt() {
  local needed wanted
  # Left by a run that found no clang 22, so that later ones do not ask for a password only to look again.
  local no_llvm=$build/llvm-unavailable
  mapfile -t needed < <(missing "${packages[@]}")
  mapfile -t wanted < <(missing "${llvm_packages[@]}")
  if [[ -e $no_llvm ]] && ! apt-cache show clang-22 &>/dev/null; then wanted=(); fi
  ((${#needed[@]} + ${#wanted[@]} > 0)) || return 0

  if [[ $(id -u) != 0 ]] && ! have sudo; then
    say "there is no sudo, so ask for this to be run as root: apt-get install ${needed[*]} ${wanted[*]}"
    ((${#needed[@]} == 0)) || die "cannot build without ${needed[*]}"
    return
  fi

  say "installing with apt-get: ${needed[*]} ${wanted[*]}"
  choose_apt_sources
  apt_get update || say "apt-get update failed; trying the package lists that are here"
  if ((${#needed[@]} > 0)); then apt_get install "${needed[@]}" || die "could not install ${needed[*]}"; fi
  if ((${#wanted[@]} > 0)) && ! apt_get install "${wanted[@]}"; then
    say "could not install ${wanted[*]}"
    mkdir -p "$build" && touch "$no_llvm"
  fi
}

install_packages() {
  if have apt-get && have dpkg-query; then
    install_with_apt
    return
  fi
  say "this is not Debian or Ubuntu, so nothing is installed. Lanewise needs this system's equivalents of:"
  say "  ${packages[*]}"
  say "  ${llvm_packages[*]} (for speed and for GPUs)"
  if ! { have cmake && have ninja && have g++; }; then die "install them, then run this again"; fi
}

# Configures build/, with any CMake options given. A folder that exists keeps its compiler and generator.
configure() {
  local first_time=(-G Ninja -DCMAKE_CXX_COMPILER=g++)
  if have clang++-22; then first_time=(-G Ninja -DCMAKE_CXX_COMPILER=clang++-22); fi
  if [[ -e $build/CMakeCache.txt ]]; then first_time=(); fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${first_time[@]}" "$@" >/dev/null

  if ! have_plugin; then
    say "clang 22 is not available, so g++ builds the portable path. That gives up NVIDIA GPUs, native vector"
    say "speed and kernel attributes. To get them, install ${llvm_packages[*]} (see apt.llvm.org)."
  fi
}

have_plugin() { grep -qx 'LANEWISE_HAVE_LLVM:INTERNAL=TRUE' "$build/CMakeCache.txt"; }

build() { cmake --build "$build" --parallel "$(nproc)" "$@" >&2; }
