#!/usr/bin/env bash
# Installs what is missing, builds under the sanitizers and runs the tests. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

install_test_packages
export SQLBRIDGE_BUILD=$ROOT/build-test
build "$SQLBRIDGE_BUILD" -DCMAKE_BUILD_TYPE=Debug -DSQLBRIDGE_TESTS=ON -DSQLBRIDGE_WERROR=ON \
  -DSQLBRIDGE_SANITIZE=address,undefined

ctest --test-dir "$SQLBRIDGE_BUILD" --output-on-failure --no-tests=error --parallel 2
cd "$ROOT/tests"
# Where the system allows it, the tests and the clients that they start can reach only loopback.
"$PYTHON" -m support.isolation "$PYTHON" -m pytest -q --numprocesses=3 --dist=loadfile "$@"
