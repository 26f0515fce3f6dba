#!/usr/bin/env bash
# Type-checks the engine for Windows and macOS from Linux. Nothing is linked or run.
# It needs micromamba: conda-forge has a compiler and both standard libraries in one version.
set -euo pipefail
cd "$(dirname "$0")/.."

version=1.96
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$PWD/target}/platforms"
toolchain="$CARGO_TARGET_DIR/toolchain"

if [ ! -x "$toolchain/bin/cargo" ]; then
  packages=("rust=$version")
  for target in "${targets[@]}"; do packages+=("rust-std-$target=$version"); done
  micromamba create --yes --quiet --prefix "$toolchain" --channel conda-forge "${packages[@]}"
fi

# SQLite and mimalloc are left out because their C source needs the target's own compiler.
for target in "${targets[@]}"; do
  PATH="$toolchain/bin:$PATH" cargo check --locked --no-default-features --target "$target"
done
