#!/bin/bash
# Fuzzes one target of src/fuzzing on Linux, with stable Rust: scripts/fuzz.sh TARGET [libFuzzer's options]
# The corpus and the findings are kept under target/. PROFILE=dev builds sooner and runs slower.
set -eu
cd "$(dirname "$0")/.."
export TARGET="${1:?name a target, such as shell}"
shift
profile=${PROFILE:-fuzz}

cargo rustc --lib --crate-type bin --features fuzz --profile "$profile" -- --cfg fuzzing -Adead_code \
  -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
  -Cllvm-args=-sanitizer-coverage-pc-table -Cllvm-args=-sanitizer-coverage-trace-compares

[ "$profile" = dev ] && profile=debug
mkdir -p "target/corpus/$TARGET" "target/findings/$TARGET"
# As much stack as the threads that judge have.
ulimit -s 4096
FINDINGS="target/findings/$TARGET" exec "target/$profile/hookwall" "target/corpus/$TARGET" \
  -artifact_prefix="target/findings/$TARGET/" -max_total_time=900 -timeout=40 -rss_limit_mb=1500 -malloc_limit_mb=100 "$@"
