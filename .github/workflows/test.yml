# Runs the test suite on each operating system.
name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      # The cases and the manual are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup update stable
      # On Linux the lints and the generated files are checked too.
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y redis-server zsh bubblewrap socat
          .ci/run
      - if: runner.os != 'Linux'
        run: npm test
