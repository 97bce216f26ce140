#!/usr/bin/env bash
# Fuzzes under the sanitizers: tests/fuzz/run.sh [SECONDS_EACH [TARGET...]]. Inputs that reach new
# code, and any that fail, are kept in build-fuzz/corpus.
set -euo pipefail
source "$(dirname "$0")/../prepare.sh"

install_build_packages
install_packages "clang-22 libclang-rt-22-dev libcmocka-dev libjansson-dev jq" "llvm cmocka jansson jq"
folder=$ROOT/build-fuzz
TARGETS=fuzzers build "$folder" -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=RelWithDebInfo \
  -DCMAKE_C_FLAGS_RELWITHDEBINFO="-O1 -g" -DSQLBRIDGE_TESTS=ON -DSQLBRIDGE_FUZZ=ON -DSQLBRIDGE_DUCKDB=OFF \
  -DSQLBRIDGE_SANITIZE=address,undefined

# One file a line of the input.
split_into() {
  split -l 1 -a 3 - "$1/seed-"
}

seed() {
  case $1 in
  sql_* | advisor_*) jq -r .sql "$ROOT"/tests/data/sql-corpus/*.jsonl | split_into "$2" ;;
  mcp_*) split_into "$2" <"$ROOT/examples/sessions/demo.jsonl" ;;
  *) cp "$ROOT"/tests/data/deepsql-samples/*.json "$2" ;;
  esac
}

seconds=${1:-600}
targets=("${@:2}")
[ ${#targets[@]} -gt 0 ] || for program in "$folder"/tests/fuzz/fuzz_*; do targets+=("${program##*/fuzz_}"); done
for target in "${targets[@]}"; do
  corpus=$folder/corpus/$target
  mkdir -p "$corpus"
  seed "$target" "$corpus"
  dictionary=$ROOT/tests/fuzz/$target.dict
  [ -f "$dictionary" ] || dictionary=
  "$folder/tests/fuzz/fuzz_$target" -max_total_time="$seconds" -max_len=4096 -timeout=10 ${dictionary:+"-dict=$dictionary"} \
    -artifact_prefix="$corpus-" "$corpus" 2>"$corpus.log" || {
    tail -n 60 "$corpus.log"
    exit 1
  }
  echo "$target: $(tail -n 1 "$corpus.log")"
done
