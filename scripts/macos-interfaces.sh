#!/usr/bin/env bash
# macos-interfaces.sh DIR [PACKAGE...]
# Describes this machine's libraries to a compiler and a linker for macOS: the headers of all in DIR/include, and in
# DIR/lib the names that those named export. Of these libraries, macOS itself has only libcurl.
set -euo pipefail
dir=$1
shift
declare -A headers=([jansson]='jansson.h jansson_config.h' [libsodium]='sodium.h sodium' [yaml-0.1]=yaml.h [libcurl]=curl)
mkdir -p "$dir/include" "$dir/lib"

for package in "${!headers[@]}"; do
    for header in ${headers[$package]}; do
        ln -sfn "$(pkg-config --variable=includedir "$package")/$header" "$dir/include/$header"
    done
done

for package; do
    library=$(pkg-config --libs-only-l "$package" | sed 's/^-l/lib/; s/ .*//')
    file=$(pkg-config --variable=libdir "$package")/$library.so
    cat >"$dir/lib/$library.tbd" <<END
--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '/usr/lib/$(objdump -p "$file" | sed -n 's/ *SONAME *\(.*\)\.so\(.*\)/\1\2/p').dylib'
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ $(nm -D --defined-only -P "$file" | sed -n 's/^\([a-z][^ @]*\).*/_\1/p' | paste -sd, | sed 's/,/, /g') ]
...
END
done
