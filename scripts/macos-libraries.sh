#!/usr/bin/env bash
# macos-libraries.sh DIR ZIG FLAG...
# Compiles the libraries of .cache/sources for macOS, to archives in DIR/lib. DIR/include has their headers already.
set -euo pipefail
dir=$1 zig=$2
shift 2
compile=("$zig" clang "$@" -O2 -w -fstack-protector-strong -fno-strict-aliasing -fno-strict-overflow -I "$dir/include")

# archive NAME SOURCES FLAG...: the flags say what the library's own configure would find on a Mac.
archive() {
    local name=$1 sources=.cache/sources/$2 objects=$dir/objects/$1 file count=0
    shift 2
    mkdir -p "$objects"
    while read -r file; do
        "${compile[@]}" "$@" -c "$file" -o "$objects/$((count += 1)).o"
    done < <(find "$sources" -name '*.c' | sort)
    rm -f "$dir/lib/lib$name.a"
    "$zig" ar qcs "$dir/lib/lib$name.a" "$objects"/*.o
    rm -r "$objects"
}

: >"$dir/include/jansson_private_config.h"
archive jansson jansson/src -DUSE_URANDOM \
    -DHAVE_{STDINT_H,UNISTD_H,FCNTL_H,SCHED_H,SYS_PARAM_H,SYS_STAT_H,SYS_TIME_H,SYS_TYPES_H,GETTIMEOFDAY,GETPID,ATOMIC_BUILTINS}
archive sodium libsodium/src/libsodium -I "$dir/include/sodium" -I .cache/sources/libsodium/src/libsodium/include/sodium \
    -DCONFIGURED -DNATIVE_LITTLE_ENDIAN -D__STDC_WANT_LIB_EXT1__ \
    -DHAVE_{TI_MODE,INLINE_ASM,C_VARARRAYS,PTHREAD,ATOMIC_OPS,MEMSET_S,SYS_MMAN_H,MMAP,MLOCK,MPROTECT,POSIX_MEMALIGN} \
    -DHAVE_{SYS_RANDOM_H,GETENTROPY,GETPID,NANOSLEEP}
version=$(pkg-config --modversion yaml-0.1)
IFS=. read -r major minor patch <<<"$version"
archive yaml libyaml/src "-DYAML_VERSION_STRING=\"$version\"" -DYAML_VERSION_{MAJOR="$major",MINOR="$minor",PATCH="$patch"}
