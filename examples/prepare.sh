# shellcheck shell=bash
# Installs what is missing and builds. demo.sh and the scripts of tests/ source this file.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    echo "This needs root, and there is no sudo. Have it run, then try again: $*" >&2
    return 1
  fi
}

# apt_install PACKAGE...
apt_install() {
  local package missing=()
  for package; do
    [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  echo "Installing ${missing[*]}" >&2
  as_root sh -c "apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends ${missing[*]}" >/dev/null
}

# brew_install FORMULA...
brew_install() {
  local formula
  for formula; do
    brew list "$formula" >/dev/null 2>&1 || brew install "$formula" >&2
    # Homebrew keeps some of them off the default paths.
    PKG_CONFIG_PATH=$(brew --prefix "$formula")/lib/pkgconfig:${PKG_CONFIG_PATH:-}
  done
  export PKG_CONFIG_PATH
}

# install_packages "DEBIAN PACKAGES" "HOMEBREW FORMULAE"
# shellcheck disable=SC2086
install_packages() {
  if command -v apt-get >/dev/null; then
    apt_install $1
  elif command -v brew >/dev/null; then
    brew_install $2
  else
    echo "Found neither apt nor Homebrew. Going on as if your system's form of these is there: $1" >&2
  fi
}

# Debian's and Ubuntu's own GCC and CMake are too old, so there they are the user's to install.
install_build_packages() {
  install_packages \
    "libc6-dev ninja-build pkg-config ca-certificates libuv1-dev libcurl4-openssl-dev libcjson-dev
     libmicrohttpd-dev libyaml-dev libssl-dev libsqlite3-dev libpq-dev libmariadb-dev libpg-query-dev" \
    "gcc cmake ninja pkgconf libuv curl cjson libmicrohttpd libyaml openssl sqlite libpq mariadb-connector-c libpg_query"
  command -v apt-get >/dev/null || ! command -v gcc-16 >/dev/null || export CC=${CC:-gcc-16}
}

# build FOLDER [CMAKE_OPTION...]: a folder that was configured by hand keeps its generator.
build() {
  local folder=$1
  shift
  echo "Building in ${folder#"$ROOT"/}" >&2
  CMAKE_GENERATOR=Ninja cmake -S "$ROOT" -B "$folder" --log-level=WARNING "$@" >/dev/null
  cmake --build "$folder" --parallel ${TARGETS:+--target $TARGETS} >"$folder/build.log" 2>&1 || {
    cat "$folder/build.log" >&2
    return 1
  }
}
