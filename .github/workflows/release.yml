# Builds and publishes the release of a version tag. See CONTRIBUTING.md. The jobs that may write or sign run
# none of the repository's code.
name: release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

permissions: {}

jobs:
  check:
    permissions:
      contents: read
    uses: ./.github/workflows/check.yml

  build:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # A .deb needs a C library no older than the one that it was built with.
    container: debian:12
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: packaging/release/check-tag.sh "$GITHUB_REF_NAME"
      - run: scripts/setup.sh build --packages-only
      - run: make -j"$(nproc)" static deb COMMIT="$GITHUB_SHA"
      - run: '"build/dist/stockade-$(cat VERSION)-linux-$(uname -m)" --version'
      - uses: actions/upload-artifact@v7
        with:
          name: built-${{ matrix.runner }}
          path: build/dist/
          if-no-files-found: error

  # Homebrew's libraries, which are linked in, need a macOS no older than the runner's.
  # If this fails, the release goes without that program.
  build-macos:
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: scripts/setup.sh build --packages-only
      - run: make -j4 static COMMIT="$GITHUB_SHA"
      - run: '"build/dist/stockade-$(cat VERSION)-darwin-$(uname -m)" --version'
      - name: It needs none of Homebrew's files
        run: otool -L build/dist/* | awk 'NR > 1 && $1 !~ "^/usr/lib/" { print; found = 1 } END { exit found }'
      - uses: actions/upload-artifact@v7
        with:
          name: built-${{ matrix.runner }}
          path: build/dist/
          if-no-files-found: error

  assemble:
    needs: [build, build-macos]
    runs-on: ubuntu-24.04
    # The npm package carries the licences of the libraries that were linked in.
    container: debian:12
    timeout-minutes: 10
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: scripts/setup.sh build --packages-only
      - uses: actions/download-artifact@v8
        with:
          pattern: built-*
          merge-multiple: true
          path: release
      - run: packaging/release/assemble.sh release
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: release/
          if-no-files-found: error

  publish:
    needs: [check, assemble]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: sha256sum --check --strict SHA256SUMS
      - uses: actions/attest@v4
        with:
          subject-checksums: SHA256SUMS
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes ./*

  # By npm's trusted publishing, so there is no token to keep.
  npm:
    if: vars.PUBLISH_TO_NPM == 'true'
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - uses: actions/setup-node@v7
        with:
          node-version: 24
      - run: npm publish ./stockade-*.tgz --provenance --access public
