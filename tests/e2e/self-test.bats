#!/usr/bin/env bats
# The self-test: it notices each wall that is missing, Stockade then refuses, and a pass is remembered.
# shellcheck disable=SC2016,SC2154 # a script's shell expands its own variables; bats sets stderr

load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
    BREACHED=$REPO/build/tests/bin/breached STAMP=$HOME/.local/state/stockade/self-test
    rm -f "$STAMP"
}

# fires WITHOUT WALLS [STATE]: with that taken out of the jail, doctor fails, and just those walls are in that state.
fires() {
    WITHOUT=$1 run -4 "$BREACHED" doctor --json
    same "$1: $(walls "${3:-breached}")" "$1: $2"
}

walls() {
    jq -r --arg state "$1" '[.walls[] | select(.state == $state).name] | join(" ")' <<<"$output"
}

@test "doctor shows each wall, and leaves nothing behind" {
    run -0 stockade doctor --json
    same "$(walls untried)" 'case look-alike clone proxy-token proxy-gate services'
    same "$(walls held)" "grants read write read-only hidden kept forbidden absent rename hard-link symlink granted-link \
kept-name tcp udp unix-socket environment signal descriptors detached"
    STOCKADE_WITHHOLD=transparent-egress run -0 stockade doctor
    contains "$output" 'ok  proxy-token'
    contains "$output" 'ok  detached     a script cannot leave a process running'
    contains "$output" 'not tried: the file system of TMPDIR tells cases apart'
    same "$(find "$TMPDIR" "${STAMP%/*}/pool" -mindepth 1)" ''
}

@test "each wall around files is missed when it is taken out" {
    FOLDED=SECRET run -0 "$BREACHED" doctor --json
    contains "$(walls held)" case
    fires read read
    fires write 'read write granted-link'
    fires read-only 'read-only hard-link'
    FOLDED=SECRET fires hidden 'hidden case symlink'
    fires kept 'kept hard-link symlink'
    fires forbidden forbidden
    fires absent absent
    fires rename rename
    fires kept-name kept-name
    fires clones clone
    fires renames 'read-only kept absent granted-link kept-name'
    fires links 'absent kept-name'
    fires symlinks 'absent granted-link kept-name'
    # Linux's rules fold ASCII alone, so a file system that folds more is refused.
    FOLDED=ſecret fires nothing look-alike
}

@test "each wall around sockets and processes is missed when it is taken out" {
    fires network 'tcp udp'
    fires unix-socket unix-socket
    STOCKADE_WITHHOLD=transparent-egress fires proxy-token proxy-token
    STOCKADE_WITHHOLD=transparent-egress fires proxy-gate proxy-gate
    fires services services
    fires descriptors descriptors
    STOCKADE_TIER=landlock STOCKADE_LANDLOCK_ABI=5 fires signal signal
    WITHOUT=jail run -4 "$BREACHED" doctor --json
    same "$(walls held)$(walls unproven)" grants
    contains "$(walls breached)" 'environment signal descriptors detached'
}

@test "a wall whose control fails is not proved" {
    fires grants grants unproven
    fires memory services unproven
    STOCKADE_WITHHOLD=transparent-egress fires jail 'proxy-token proxy-gate' unproven
}

@test "with the loopback down, its walls are untried, and the pass is not remembered" {
    rm -f "$HOME/.local/state/stockade/self-test"
    run -0 --separate-stderr unshare --map-current-user --net "$STOCKADE" doctor --tier landlock --json
    contains "$(walls untried)" 'tcp udp'
    unshare --map-current-user --net "$STOCKADE" run --tier landlock --write . -- touch ran
    [[ -e ran && ! -s $HOME/.local/state/stockade/self-test ]]
}

@test "it passes with a colon in TMPDIR, with a long one beside a read-only /tmp, and with a route but no loopback" {
    ((EUID == 0)) || skip 'only root can mount, and make an interface'
    local long
    long=$TMPDIR/a:$(printf 'b%.0s' {1..110})
    mkdir "$long"
    TMPDIR=$long unshare --mount sh -c 'mount --bind "$1" "$1" && mount --rbind /tmp /tmp && mount -o remount,bind,ro /tmp &&
        ! touch "/tmp/${1##*/}.$$" && cd "$PWD" && "$2" run true' - "$BATS_TEST_TMPDIR" "$STOCKADE"
    [[ -s $STAMP ]]
    rm "$STAMP"
    unshare --net sh -c 'ip link add near up type veth peer name far && ip address add 203.0.113.5/24 dev near &&
        ip route add default dev near && "$1" run true' - "$STOCKADE"
    [[ ! -e $STAMP ]]
}

@test "with a wall missing nothing runs, the refusal names the wall, and no pass is remembered" {
    project_package a --postinstall 'touch ran'
    project_package b --postinstall 'touch ran'
    project_write
    export WITHOUT=read
    run -4 "$BREACHED" build
    contains "$output" "\"read\" is breached (in a dependency's jail, a script could read outside its grant)"
    run -125 "$BREACHED" run --write . -- touch ran
    contains "$output" '"read" is breached'
    run -125 "$BREACHED" exec -- touch ran
    contains "$output" '"read" is breached'
    same "$(find . "${STAMP%/*}" -name ran -o -name self-test)" ''
    WITHOUT=nothing "$BREACHED" build
    same "$(find . -name ran | wc -l) $(wc -l <"$STAMP")" '2 1'
}

@test "a pass is remembered until the program, the abilities or the stamp change, or doctor fails" {
    local copy=$BATS_TEST_TMPDIR/stockade
    cp "$BREACHED" "$copy"
    remembered() { "$copy" run true && WITHOUT=services "$copy" run true; }
    remembered
    STOCKADE_WITHHOLD=tracing WITHOUT=services run -125 "$copy" run true
    remembered
    touch "$copy"
    WITHOUT=services run -125 "$copy" run true
    remembered
    truncate -s 60 "$STAMP"
    WITHOUT=services run -125 "$copy" run true
    head -c 9000 /dev/urandom >"$STAMP"
    remembered
    WITHOUT=services run -4 "$copy" doctor
    WITHOUT=services run -125 "$copy" run true
}

@test "no script can write the stamp, and several first runs at once all pass" {
    local pids=() pid
    for _ in 1 2 3; do
        stockade run true &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do wait "$pid"; done
    same "$(sort -u "$STAMP" | wc -l)" 1
    run -1 stockade run --write "$HOME" -- tee -a "$STAMP" <<<forged
    lacks "$(<"$STAMP")" forged
    tee -a "$STAMP" <<<forged
}

@test "a program that no jail can reach is tested by a copy" {
    ((EUID == 0)) || skip 'only root runs a program that it could not reach without its powers'
    mkdir -m 700 ../private
    cp "$STOCKADE" ../private/stockade
    chown -R nobody ../private
    run -125 unshare --mount sh -c 'mount -t tmpfs -o noexec tmpfs "$TMPDIR" && ../private/stockade run true'
    contains "$output" 'set TMPDIR to a directory that is not mounted noexec'
    ../private/stockade run true
    [[ -s $STAMP ]]
}
