#!/usr/bin/env bash
# Fits the weights in src/brain/traits.h to sets of questions: tests/brain/fit.sh FOLDER[=WEIGHT]...
set -euo pipefail
source "$(dirname "$0")/../prepare.sh"

install_test_packages
install_packages python3-numpy numpy
TARGETS=sqlbridge-readings build "$ROOT/build-fit" -DCMAKE_BUILD_TYPE=Release -DSQLBRIDGE_TESTS=ON
"$PYTHON" "$ROOT/tests/brain/fit.py" "$ROOT/build-fit/sqlbridge-readings" "$ROOT/src/brain/traits.h" "$@"
