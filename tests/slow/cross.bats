#!/usr/bin/env bats
# What `make cross-macos` leaves. Nothing here can run it.

load ../support/common

setup() {
    common_setup
    [[ -e $REPO/build/macos-x86_64/stockade ]] || skip "run make cross-macos first"
}

# libraries FILE: those that the loader is to find.
libraries() {
    llvm-objdump --macho --dylibs-used "$1" | awk 'NR > 1 { print $1 }' | sort | paste -sd ' '
}

@test "each program is a Mach-O executable for its processor and macOS 13" {
    local processor program
    for processor in arm64 x86_64; do
        for program in stockade stockade-corpus stockade-agent; do
            run -0 llvm-objdump --macho --private-headers "$REPO/build/macos-$processor/$program"
            [[ $output =~ MH_MAGIC_64\ +${processor^^}\ .*\ EXECUTE\ .*\ NOUNDEFS\ .*\ PIE ]]
            contains "$output" 'minos 13.0'
            [[ $processor != arm64 ]] || contains "$output" LC_CODE_SIGNATURE
        done
    done
}

@test "stockade needs only libSystem, and its helpers the system's libcurl too" {
    local dir
    for dir in "$REPO"/build/macos-{arm64,x86_64}; do
        [[ $(libraries "$dir/stockade") == /usr/lib/libSystem.B.dylib ]]
        [[ $(libraries "$dir/stockade-corpus") == '/usr/lib/libSystem.B.dylib /usr/lib/libcurl.4.dylib' ]]
        [[ $(libraries "$dir/stockade-agent") == '/usr/lib/libSystem.B.dylib /usr/lib/libcurl.4.dylib' ]]
    done
}

@test "stockade holds the three libraries, and calls the kernel's sandbox" {
    local dir symbol
    for dir in "$REPO"/build/macos-{arm64,x86_64}; do
        run -0 llvm-nm "$dir/stockade"
        for symbol in json_loadb crypto_sign_detached yaml_parser_parse; do
            [[ $output =~ [Tt]\ _$symbol ]]
        done
        contains "$output" 'U _sandbox_init_with_parameters'
    done
}
