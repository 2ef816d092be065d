#!/usr/bin/env bats
# scripts/check-floors.sh, on made-up sources.

load ../support/common

setup() {
    common_setup
}

# breaks FILE LINE MESSAGE HOME: the line fails the check in that file, and passes in the folder HOME.
breaks() {
    rm -rf src
    mkdir -p "src/${1%/*}" "src/$4"
    echo "$2" >"src/$1"
    run -1 "$REPO/scripts/check-floors.sh" src
    contains "$output" "$3"
    mv "src/$1" "src/$4/moved.c"
    "$REPO/scripts/check-floors.sh" src
}

@test "a folder includes only from those below it, and only a system's own from its folder" {
    breaks tree/a.c '#include "managers/manager.h"' 'tree/ may not include from managers/' scripts
    breaks pool/a.c '#include "stage/stage.h"' 'pool/ may not include from stage/' call
    breaks jail/a.c '#include "jail/linux/rules.h"' 'only a linux/ folder' jail/linux/broker
    breaks jail/linux/a.c '#include "os/macos/seatbelt.h"' 'only a macos/ folder' jail/macos
}

@test "fork, /proc, one kernel's calls and tests of the system stay in os/ and the back ends" {
    breaks call/a.c 'pid = fork();' 'may fork' os
    breaks cache/a.c 'open("/proc/cpuinfo", 0);' '/proc or /sys' os/linux
    breaks jail/a.c 'prctl(0);' "one kernel's calls" jail/linux
    breaks stage/a.c 'int flags = O_TMPFILE;' "one kernel's calls" os
    breaks jail/macos/a.c 'prctl(0);' "one kernel's calls" jail/linux
    breaks jail/macos/a.c 'int queue = kqueue();' "macOS's calls" os/macos
    breaks stage/a.c 'fsync(fd);' 'use file_sync' os
    breaks cli/a.c '#ifdef __APPLE__' 'which system' os
}

@test "only cli/ prints, and only measure/ turns the policy off" {
    breaks call/a.c 'puts("");' 'only cli/ prints' cli
    breaks scripts/a.c 'jail_host_permit_policy_off(host);' 'only measure/' measure
    breaks cli/a.c 'host.permits_policy_off = true;' 'only measure/' jail
}

@test "files that call each other in a circle fail" {
    mkdir -p src/base objects/base
    echo 'void b(void); void a(void) { b(); }' >src/base/a.c
    echo 'void c(void); void b(void) { c(); }' >src/base/b.c
    local last
    for last in '' 'a();'; do
        echo "void a(void); void c(void) { $last }" >src/base/c.c
        (cd objects/base && cc -c ../../src/base/*.c)
        run "-$((${#last} > 0))" "$REPO/scripts/check-floors.sh" src objects
    done
    contains "$output" 'in a circle'
}
