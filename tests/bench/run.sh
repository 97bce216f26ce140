#!/usr/bin/env bash
# Runs one benchmark on a release build: tests/bench/run.sh NAME [ARGUMENT...]
set -euo pipefail
source "$(dirname "$0")/../prepare.sh"

script=$ROOT/tests/bench/${1:-}.py
if [ ! -f "$script" ]; then
  echo "Name a benchmark: $(cd "$ROOT/tests/bench" && grep -l __main__ ./*.py | sed 's|^./||; s|.py$||' | xargs)" >&2
  exit 2
fi

install_test_packages
install_packages wrk wrk
export SQLBRIDGE_BUILD=$ROOT/build-release
build "$SQLBRIDGE_BUILD" -DCMAKE_BUILD_TYPE=Release
PYTHONPATH=$ROOT/tests "$PYTHON" "$script" "${@:2}"
