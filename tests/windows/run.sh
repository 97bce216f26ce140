#!/usr/bin/env bash
# Cross-builds the shim for Windows and runs the stdio tests on it under Wine.
set -euo pipefail
source "$(dirname "$0")/../prepare.sh"

install_test_packages
apt_install wine wine64
"$ROOT/examples/build-windows.sh"

export SQLBRIDGE_BUILD=$ROOT/build-windows WINEPREFIX=$ROOT/build-windows/wine WINEDEBUG=-all
x86_64-w64-mingw32-gcc -Wall -Werror -municode "$ROOT/tests/windows/launcher.c" -o "$SQLBRIDGE_BUILD/launcher.exe"
# The tests give the shim an empty environment, so this stands between them and Wine.
cat >"$SQLBRIDGE_BUILD/sqlbridge" <<END
#!/bin/sh
WINEPREFIX='$WINEPREFIX' WINEDEBUG=-all LC_ALL=C.UTF-8 exec wine '$SQLBRIDGE_BUILD/launcher.exe' "Z:\$0.exe" "\$@"
END
chmod +x "$SQLBRIDGE_BUILD/sqlbridge"

mkdir -p "$WINEPREFIX"
wineserver --persistent
trap 'wineserver --kill' EXIT
wineboot --init >/dev/null 2>&1

cd "$ROOT/tests"
# The launcher cannot see that its own output was closed, and so cannot pass that on.
tests=(shim/test_stdio_protocol.py shim/test_stdio_calls.py shim/test_backend_faults.py shim/test_relay.py
  -k 'not closed_output')
# Once in a few thousand starts, a process under Wine ends at once, so a failed run gets a second try.
"$PYTHON" -m pytest -q "${tests[@]}" "$@" || "$PYTHON" -m pytest -q "${tests[@]}" "$@"
