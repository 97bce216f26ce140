#!/usr/bin/env bash
# Cross-builds build-windows/sqlbridge.exe, which needs no DLL but the system's, on Debian or Ubuntu.
# libuv, cJSON and curl (with Windows' own TLS) are built once, from the distribution's sources.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

apt_install clang-22 gcc-mingw-w64-x86-64-win32 libz-mingw-w64-dev ninja-build pkg-config dpkg-dev

work=${SQLBRIDGE_DEPS:-$ROOT/.deps}/windows
prefix=$work/prefix
cross=(-DCMAKE_SYSTEM_NAME=Windows -DCMAKE_RC_COMPILER=x86_64-w64-mingw32-windres -DCMAKE_BUILD_TYPE=Release
  "-DCMAKE_FIND_ROOT_PATH=$prefix;/usr/x86_64-w64-mingw32"
  -DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY -DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY)
export PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig:/usr/x86_64-w64-mingw32/lib/pkgconfig

# Source packages are seldom switched on, so apt gets a list of its own, made from the system's.
fetch_sources() {
  local apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=-
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$work/lists/partial" "$work/cache"
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)' 'Component: main' |
    grep -E 'debian|ubuntu' | sort -u >"$work/sources.list"
  "${apt[@]}" update
  (cd "$work" && "${apt[@]}" source libuv1 cjson curl)
}

# build_library SOURCE_FOLDER [CMAKE_OPTION...]
build_library() {
  cmake -S "$1" -B "$1/cross" -G Ninja "${cross[@]}" "-DCMAKE_INSTALL_PREFIX=$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
    -DCMAKE_C_COMPILER=x86_64-w64-mingw32-gcc -DCMAKE_POLICY_VERSION_MINIMUM=3.10 \
    -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:2}"
  cmake --build "$1/cross" --target install
}

if [ ! -f "$prefix/lib/libcurl.a" ]; then
  echo "Building libuv, cJSON and curl for Windows; the log is $work/build.log" >&2
  mkdir -p "$work"
  {
    fetch_sources
    build_library "$work"/libuv1-*/ -DLIBUV_BUILD_SHARED=OFF
    # Some versions build the DLL all the same, and name it in libuv.pc.
    cp "$prefix"/lib/pkgconfig/libuv{-static,}.pc
    build_library "$work"/cjson-*/ -DENABLE_CJSON_TEST=OFF -DENABLE_CUSTOM_COMPILER_FLAGS=OFF
    build_library "$work"/curl-*/ -DCURL_USE_SCHANNEL=ON -DHTTP_ONLY=ON -DBUILD_CURL_EXE=OFF -DENABLE_MANUAL=OFF \
      -DCURL_USE_LIBSSH2=OFF -DCURL_USE_LIBPSL=OFF -DZLIB_USE_STATIC_LIBS=ON
  } >"$work/build.log" 2>&1
fi

# The distribution's MinGW GCC is too old for C23, so Clang compiles our code against its runtime.
build "$ROOT/build-windows" "${cross[@]}" -DSQLBRIDGE_SERVER=OFF -DSQLBRIDGE_WERROR=ON \
  -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_COMPILER_TARGET=x86_64-w64-mingw32 \
  -DCMAKE_C_FLAGS="-DCURL_STATICLIB -DCJSON_HIDE_SYMBOLS" -DCMAKE_EXE_LINKER_FLAGS="-static -s" -DCMAKE_C_STANDARD_LIBRARIES=-lz
echo "Built build-windows/sqlbridge.exe" >&2
