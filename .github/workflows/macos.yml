# Runs `make check-macos` under the real Seatbelt. The tests need a machine that is thrown away, and the job has no secret.
name: macos

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false

      - run: scripts/setup.sh check --packages-only

      - run: make -j4 install PREFIX="$RUNNER_TEMP/stockade" COMMIT="$GITHUB_SHA"

      - run: '"$RUNNER_TEMP/stockade/bin/stockade" doctor'

      - if: ${{ !cancelled() }}
        run: make check-macos COMMIT="$GITHUB_SHA"
        env:
          DISPOSABLE_MACHINE: "yes"
