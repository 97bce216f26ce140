#!/usr/bin/env bash
# The server under the thread sanitizer and a storm of clients: tests/threads.sh [SECONDS]
set -euo pipefail
source "$(dirname "$0")/prepare.sh"

install_test_packages
export SQLBRIDGE_BUILD=$ROOT/build-threads SQLBRIDGE_STRESS_SECONDS=${1:-15}
TARGETS=sqlbridge-server build "$SQLBRIDGE_BUILD" -DCMAKE_BUILD_TYPE=Debug -DSQLBRIDGE_SANITIZE=thread
cd "$ROOT/tests"
"$PYTHON" -m pytest -q server/test_server_stress.py
