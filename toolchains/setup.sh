# Installs Sylvite's pinned dependencies. Source this file from bash; it only defines names.

sylvite_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
sylvite_cache=${XDG_CACHE_HOME:-$HOME/.cache}/sylvite
sylvite_sshd=$sylvite_cache/sshd

fail() {
  echo "error: $*" >&2
  exit 1
}

# Prints the folder of the environment that PINS.conda and, if it exists, PINS.pip describe,
# installing it first if need be. PINS is relative to the repository.
environment() {
  local pins=$sylvite_root/$1 key prefix
  key=$(sed '/^#/d' "$pins".* | sha256sum)
  prefix=$sylvite_cache/environments/${1##*/}-${key:0:12}
  if [[ ! -e $prefix/.complete ]]; then
    install_environment "$pins" "$prefix" >&2 || fail "could not install $1.conda in $prefix"
  fi
  echo "$prefix"
}

# An environment cannot be moved, so it is made in place, under a lock, and marked at the end.
install_environment() (
  local pins=$1 prefix=$2
  command -v micromamba >/dev/null ||
    fail "Sylvite installs its dependencies with micromamba, which is not on PATH." \
      "See https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  mkdir -p "${prefix%/*}" && exec 9>"$prefix.lock" && flock 9 || exit
  [[ -e $prefix/.complete ]] && exit
  echo "Installing the ${pins##*/} environment in $prefix"
  rm -rf "$prefix"
  mapfile -t packages < <(sed '/^#/d' "$pins.conda")
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
    "${packages[@]}" || exit
  if [[ -e $pins.pip ]]; then
    "$prefix/bin/python" -I -m pip install --quiet --no-deps --no-compile --no-warn-script-location \
      --disable-pip-version-check --root-user-action=ignore --requirement "$pins.pip" || exit
  fi
  touch "$prefix/.complete"
)

# Installs QEMU, each architecture's libc and libstdc++, and what the tests and examples use.
install_debian_packages() {
  local entry missing=() as_root=()
  for entry in qemu-user:/usr/bin/qemu-riscv64 g++:/usr/bin/x86_64-linux-gnu-g++ \
    g++-aarch64-linux-gnu:/usr/bin/aarch64-linux-gnu-g++ \
    g++-arm-linux-gnueabihf:/usr/bin/arm-linux-gnueabihf-g++ \
    g++-riscv64-linux-gnu:/usr/bin/riscv64-linux-gnu-g++ googletest:/usr/src/googletest \
    qemu-system-arm:/usr/bin/qemu-system-aarch64 qemu-system-misc:/usr/bin/qemu-system-riscv64 \
    gcc-arm-none-eabi:/usr/bin/arm-none-eabi-gcc musl-dev:/usr/lib/x86_64-linux-musl/libc.a libbenchmark-dev:/usr/include/benchmark/benchmark.h \
    libstb-dev:/usr/include/stb/stb_image.h libexif-dev:/usr/include/libexif/exif-data.h \
    openssh-client:/usr/bin/ssh libwrap0:/usr/lib/x86_64-linux-gnu/libwrap.so.0 \
    libnss-wrapper:/usr/lib/x86_64-linux-gnu/libnss_wrapper.so \
    libuid-wrapper:/usr/lib/x86_64-linux-gnu/libuid_wrapper.so; do
    [[ -e ${entry#*:} ]] || missing+=("${entry%:*}")
  done
  # The mark outlives an interrupted installation, whose files may exist without being whole.
  local unfinished=$sylvite_cache/debian.unfinished
  [[ ${#missing[@]} == 0 && -e $sylvite_sshd && ! -e $unfinished ]] && return
  command -v apt-get >/dev/null ||
    fail "Sylvite needs these Debian packages, and there is no apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  (
    mkdir -p "$sylvite_cache" && exec 9>"$sylvite_cache/debian.lock" && flock 9 || exit
    echo "Installing Debian packages with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    local run=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive)
    if [[ -e $unfinished ]]; then "${run[@]}" dpkg --configure --pending; fi
    touch "$unfinished"
    "${run[@]}" apt-get -qq update
    "${run[@]}" apt-get -qq -o DPkg::Lock::Timeout=300 install --fix-broken \
      --no-install-recommends "${missing[@]}" >/dev/null && unpack_sshd && rm "$unfinished"
  ) >&2 || fail "could not install the Debian packages ${missing[*]}"
}

# For the tests of boards. Installing its package would start a server on this machine.
unpack_sshd() (
  local scratch
  scratch=$(mktemp -d) && cd "$scratch" && trap 'rm -rf "$scratch"' EXIT &&
    apt-get -qq -o APT::Sandbox::User=root download openssh-server && dpkg --extract ./*.deb . &&
    install usr/sbin/sshd "$sylvite_sshd"
)
