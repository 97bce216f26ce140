# shellcheck shell=bash
# Installs the databases, proxies and clients that tests and benchmarks run against.
source "$(dirname "${BASH_SOURCE[0]}")/../examples/prepare.sh"

export SQLBRIDGE_DEPS=${SQLBRIDGE_DEPS:-$ROOT/.deps}
export PYTHONDONTWRITEBYTECODE=1
PYTHON=/usr/bin/python3

# DuckDB, MySQL and ruff are not in Debian.
install_conda_packages() {
  if [ -x "$SQLBRIDGE_DEPS/conda/bin/mysqld" ]; then
    return
  elif command -v micromamba >/dev/null; then
    echo "Installing DuckDB, MySQL and ruff from conda-forge" >&2
    micromamba create -q -y -p "$SQLBRIDGE_DEPS/conda" -c conda-forge libduckdb mysql-server ruff
  else
    echo "Without micromamba, the tests of DuckDB and MySQL are skipped." >&2
  fi
}

install_node_packages() {
  cmp -s "$ROOT/tests/package.json" "$SQLBRIDGE_DEPS/node_modules/.installed" && return
  cp "$ROOT/tests/package.json" "$SQLBRIDGE_DEPS"
  npm install --prefix "$SQLBRIDGE_DEPS" --engine-strict --ignore-scripts --no-audit --no-fund --loglevel=error >&2
  cp "$ROOT/tests/package.json" "$SQLBRIDGE_DEPS/node_modules/.installed"
}

install_test_packages() {
  mkdir -p "$SQLBRIDGE_DEPS"
  install_build_packages
  install_packages \
    "libcmocka-dev libjansson-dev python3-pytest python3-pytest-xdist python3-jsonschema postgresql mariadb-server
     pgbouncer nginx-light tinyproxy-bin sqlite3 openssl iproute2 procps git jq file dpkg-dev man-db groff-base zsh fish systemd" \
    "cmocka jansson python node postgresql@17 mariadb pgbouncer nginx tinyproxy jq fish"
  if command -v apt-get >/dev/null; then
    local versions=(/usr/lib/postgresql/*)
    apt_install "postgresql-${versions[-1]##*/}-hypopg"
  else
    PATH=$(brew --prefix postgresql@17)/bin:$PATH
    PYTHON=$SQLBRIDGE_DEPS/python/bin/python3
    [ -x "$PYTHON" ] || python3 -m venv "$SQLBRIDGE_DEPS/python"
    "$PYTHON" -m pip install -q pytest pytest-xdist jsonschema
  fi
  install_conda_packages
  install_node_packages
}
