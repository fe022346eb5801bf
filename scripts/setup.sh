# shellcheck shell=bash
# Set-up shared by the other scripts, which source this file. Each step does nothing when there is nothing to do.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
prefix=$build/prefix
cache=${XDG_CACHE_HOME:-$HOME/.cache}/profrt
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

# rustup adds its folder to PATH only in login shells.
if ! command -v cargo >/dev/null && [[ -x ${CARGO_HOME:-$HOME/.cargo}/bin/cargo ]]; then
  PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
fi

say() { printf '==> %s\n' "$*" >&2; }
die() {
  say "$@"
  exit 1
}
have() { command -v "$1" >/dev/null; }

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300 "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi >&2
}

# Prints a line for each entry of the named groups that this machine lacks, with its alternatives as words.
missing_packages() {
  local line group='' package
  while read -r line; do
    case $line in
      '' | '#'*) continue ;;
      '['*) group=${line//[][]/} && continue ;;
      *' unless '*) have "${line##* unless }" && continue ;;
    esac
    [[ " $* " == *" $group "* ]] || continue
    line=${line% unless *}
    for package in ${line//|/}; do
      [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] && continue 2
      # An installed fallback does not stand in for a better choice that the distribution has, or may have.
      { apt_offers "$package" || ! apt_has_lists; } && break
    done
    echo "${line//| /}"
  done <"$root/scripts/packages.txt" | sort -u
}

apt_offers() { [[ $(apt-cache madison "$1" 2>/dev/null) == *Packages* ]]; }
apt_has_lists() { apt_offers bash; }

# install_packages GROUP...
install_packages() {
  if ! have apt-get; then
    say "This is not Debian or Ubuntu: install what scripts/packages.txt lists under [$*] yourself."
    return
  fi
  local missing alternatives package wanted=()
  missing=$(missing_packages "$@")
  [[ -n $missing ]] || return 0
  if ((EUID != 0)) && ! have sudo; then
    say "Going on without these packages, which only root can install: ${missing//$'\n'/, }"
    return
  fi
  say "Updating the package lists"
  apt_get update || say "Some package lists could not be updated."
  while read -r alternatives; do
    [[ -n $alternatives ]] || continue
    for package in $alternatives; do
      apt_offers "$package" && wanted+=("$package") && continue 2
    done
    say "This distribution has no package ${alternatives// / or }; going on without it."
  done < <(missing_packages "$@")
  ((${#wanted[@]})) || return 0
  say "Installing with apt: ${wanted[*]}"
  apt_get install -y --no-install-recommends "${wanted[@]}"
}

# install_from_conda NAME 'PACKAGE...' FILE: puts them in $cache/NAME, unless FILE is there. Fails if they cannot be had.
install_from_conda() {
  [[ -e $cache/$1/$3 ]] && return
  if ! have micromamba; then
    say "Cannot install $2: it comes from conda-forge, and micromamba is not on PATH."
    return 1
  fi
  say "Installing conda-forge's $2 into $cache/$1"
  local packages
  read -ra packages <<<"$2"
  # Not -q, which would hide why it failed.
  if ! micromamba create -y -p "$cache/$1" --override-channels -c conda-forge "${packages[@]}" >&2; then
    rm -rf "${cache:?}/$1"
    return 1
  fi
}

# install_arm64_packages PACKAGE...: unpacks Debian's, with all that they need, in $cache/arm64. The system's own apt state
# is left alone.
install_arm64_packages() {
  local folder=$cache/arm64 package
  [[ -e $folder/packages && $(<"$folder/packages") == "$*" ]] && return
  say "Unpacking arm64 packages into $folder: $*"
  rm -rf "$folder"
  mkdir -p "$folder"/{apt/lists/partial,apt/archives/partial,root}
  touch "$folder/apt/status"
  local apt=(-o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::State=$folder/apt" -o "Dir::Cache=$folder/apt"
    -o "Dir::State::status=$folder/apt/status" -o APT::Sandbox::User=root -o Acquire::Retries=3)
  apt-get -qq "${apt[@]}" update >&2
  apt-get -qq "${apt[@]}" install --download-only --no-install-recommends -y "$@" >&2
  # Not through `install`, which would add all that it takes to make an initramfs.
  package=$(apt-cache "${apt[@]}" depends linux-image-cloud-arm64 | sed -n 's/.*Depends: \(linux-image.*\)/\1/p')
  (cd "$folder/apt/archives" && apt-get -qq "${apt[@]}" download "$package" >&2)
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$folder/root"; done
  rm -rf "$folder/apt"
  echo "$*" >"$folder/packages"
}

# Installs the viewer's linters and the browser driver of its tests into node_modules.
install_node_modules() {
  [[ $root/node_modules/.package-lock.json -nt $root/package-lock.json ]] && return
  say "Installing package-lock.json's packages into $root/node_modules"
  (cd "$root" && npm ci --no-audit --no-fund >&2)
}

# configure [CMAKE OPTION...]
configure() {
  local options=("$@")
  if [[ ! -e $build/CMakeCache.txt ]]; then
    have ninja && options+=(-G Ninja)
    have ccache && options+=(-DCMAKE_C_COMPILER_LAUNCHER=ccache -DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S "$root" -B "$build" --log-level=WARNING "${options[@]}" >&2
}

build_and_install() {
  say "Building in $build and installing into $prefix"
  cmake --build "$build" --parallel "$jobs" >&2
  rm -rf "$prefix"
  cmake --install "$build" --prefix "$prefix" >/dev/null
}
