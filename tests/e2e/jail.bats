#!/usr/bin/env bats
# The jail, through `stockade run`. Each refusal has a control that works unjailed.
# shellcheck disable=SC2016,SC2154  # the jailed shell expands these; bats sets stderr

setup() {
    load ../support/common
    common_setup
    ATTEMPT=$REPO/build/tests/bin/attempt LACKING=$REPO/build/tests/bin/lacking
}

teardown() {
    [[ -z ${VICTIM:-} ]] || { kill "$VICTIM" && wait "$VICTIM"; } || true
}

# jailed [FLAG...] SCRIPT. In the script, `no COMMAND` stops it if the command succeeds.
jailed() {
    "$STOCKADE" run "${@:1:$#-1}" -- sh -ec "no() { ! \"\$@\"; }; ${*: -1}" </dev/null
}

# refused NAME ARGUMENT [FLAG...]: at this kernel's Landlock ABI, and at the oldest that Stockade takes.
refused() {
    local abi
    for abi in '' 2; do
        STOCKADE_LANDLOCK_ABI=$abi run "$STOCKADE" run "${@:3}" -- "$ATTEMPT" "$1" "$2" </dev/null
        ((status == 1)) || fail "$1 gave $status at ABI ${abi:-of this kernel}: $output"
    done
}

control() {
    "$ATTEMPT" "$@" </dev/null || fail "the control of $1 failed"
}

gone() {
    ! pgrep -f "$1" >/dev/null
}

@test "a command has the system, a private HOME and TMPDIR, and no capability" {
    run -0 jailed 'echo a >"$HOME/a"; echo b >"$TMPDIR/b"; cat "$HOME/a" "$TMPDIR/b"; grep "^Cap[EP]" /proc/self/status'
    same "$output" $'a\nb\nCapPrm:\t0000000000000000\nCapEff:\t0000000000000000'
    [[ ! -e $HOME/a && ! -e $TMPDIR/b ]]
}

@test "Node starts, forks with IPC, pipes and reads its own /proc, with nothing to report" {
    echo 'process.send(process.memoryUsage().rss > 0)' >child.js
    run -0 "$STOCKADE" run --read child.js -- node -e '
        const { execFileSync, fork } = require("child_process");
        console.log(String(execFileSync("cat", { input: "piped" })), require("os").cpus().length > 0);
        fork("child.js", [], { execArgv: [] }).on("message", (m) => console.log(m));'
    same "$output" $'piped true\ntrue'
}

@test "the system's settings read as empty, and are not reported" {
    [[ -s /etc/profile ]]
    run -0 jailed 'test -r /etc/profile; cat /etc/profile; stat -L -c %a - </etc/profile'
    same "$output" 644
}

@test "standard input, both outputs and /dev/stderr are relayed, whole" {
    head -c 1000000 /dev/urandom >big
    "$STOCKADE" run -- sh -c 'cat; echo late >/dev/stderr' <big >copy 2>errors
    cmp big copy
    same "$(<errors)" late
}

@test "a reader that leaves ends the writer" {
    same "$(jailed 'yes' | head -n 1)" y
}

@test "a missing command is 127, and an unreadable directory in PATH is passed over" {
    run -127 "$STOCKADE" run -- no-such-command
    mkdir hidden
    printf '#!/bin/sh\necho wrong\n' >hidden/uname
    chmod +x hidden/uname
    run -0 --separate-stderr jailed 'PATH=$PWD/hidden:$PATH env uname'
    same "$output" Linux
}

@test "Python's process pool works, and the host's shared memory stays out of sight" {
    local shared
    shared=$(mktemp /dev/shm/stockade-test.XXXXXX)
    run jailed "python3 -Ic 'import multiprocessing as m; print(m.Pool(2).map(abs, [-1, -2]))'; cat $shared"
    cat "$shared"
    rm "$shared"
    contains "$output" '[1, 2]'
    contains "$output" 'No such file'
    lacks "$output" denied
}

@test "Python's try at caching a system module is not reported, and its try elsewhere is" {
    mkdir lib
    touch lib/mine.py
    # No system ships what -OO compiles.
    run -0 jailed --read lib "cd lib; python3 -OO -c 'import json, mine'"
    same "$(grep -c denied <<<"$output")" 1
    contains "$output" lib/__pycache__
}

@test "a denial is reported by the real path, whatever led there" {
    mkdir out
    echo secret >"$HOME/secret"
    run -0 jailed --write out "cd out; ln -s '$HOME' link; cat link/../home/secret || mkdir ../new || true"
    lacks "$output" $'\nsecret'
    contains "$output" "denied read of $HOME/secret"
    contains "$output" "denied write to $PROJECT/new/"
    [[ ! -e new ]]
}

@test "what Landlock leaves open on a readable file is refused" {
    [[ $STOCKADE_TIER != seatbelt ]] || skip "this tier has no Landlock"
    local name before
    for name in truncate_path truncate_reading truncate_without_access truncate_by_openat2 chmod_descriptor \
        chmod_through_proc reopen_through_proc set_times set_owner set_attribute set_flags lease watch; do
        echo text >"$name"
        before=$(stat -c '%s %a %y %z' "$name")
        refused "$name" "$name" --read .
        same "$(stat -c '%s %a %y %z' "$name")" "$before"
        control "$name" "$name"
    done
}

@test "modes, times and lengths change where writing is granted" {
    mkdir out
    run -0 jailed --write out "cd out; echo text >a; chmod 751 a; touch -d @1000 a; chown 12345 a
        echo text >b; python3 -c 'import os; os.truncate(\"b\", 2); os.fchmod(os.open(\"b\", 0), 0o600)'"
    same "$(stat -c '%a %Y %u' out/a) $(stat -c '%a %s' out/b)" "751 1000 $UID 600 2"
}

@test "no set-id file can be made" {
    mkdir out
    refused create_set_id out/a --write out
    jailed --write out 'chmod 6755 out/a'
    same "$(stat -c %a out/a)" 755
    control create_set_id out/b
}

@test "a swap of names cannot steer chmod to another file" {
    [[ $STOCKADE_TIER != seatbelt ]] || skip "the simulated kernel races"
    mkdir out plain
    echo text >target
    (cd out && run -1 "$STOCKADE" run --write . --read ../target -- "$ATTEMPT" race_chmod "$PROJECT/target")
    same "$(stat -c %a target)" 644
    # The control needs the other thread to run at the right moment, so it may take a few tries.
    eventually sh -c "cd plain && rm -f file link && '$ATTEMPT' race_chmod '$PROJECT/target'"
}

@test "another process cannot be signalled, traced, read or limited" {
    [[ $STOCKADE_TIER != seatbelt ]] || skip "these are Linux's calls, and macOS leaves F_SETOWN open"
    "$ATTEMPT" be_victim ready 3>&- &
    VICTIM=$!
    eventually test -e ready
    local name
    for name in send_signal signal_thread signal_group own_signals signal_by_descriptor trace open_memory \
        read_memory take_descriptor set_priority set_limit set_affinity; do
        refused "$name" "$VICTIM"
        control "$name" "$VICTIM"
    done
}

@test "a command signals its own processes, at the oldest ABI too" {
    STOCKADE_LANDLOCK_ABI=2 run -0 jailed 'sleep 60 & kill $!; wait $! || echo $?; timeout 0.05 sleep 60 || echo $?'
    contains "$output" 143
    contains "$output" 124
}

@test "the end of a child fails no trapped call" {
    local script='for i in $(seq 40); do /bin/true & /bin/true & for j in $(seq 20); do true </etc/passwd; [ -r /bin/sh ]; done; done'
    sh -ec "$script"
    jailed "$script"
    # What a handler without SA_RESTART is set to, as the kernel has it.
    script='use POSIX; sigaction(SIGCHLD, POSIX::SigAction->new(sub {})); sigaction(SIGCHLD, 0, $now = POSIX::SigAction->new); print $now->flags & SA_RESTART ? "restarts" : "fails"'
    same "$(perl -e "$script") $("$STOCKADE" run -- perl -e "$script" </dev/null)" 'fails restarts'
}

@test "the ways around the filter are refused with an error, not a kill" {
    [[ $STOCKADE_TIER != seatbelt ]] || skip "this tier has no filter"
    local name
    for name in shed_tag hide_memory listen_to_seccomp pair_datagrams share_memory make_namespace; do
        refused "$name" -
        control "$name"
    done
}

@test "io_uring is refused with an error" {
    refused make_ring -
    "$ATTEMPT" make_ring || skip "this kernel has no io_uring, so there is no control"
}

@test "nothing is typed into the terminal, and no escape reaches it" {
    run -0 script -qec "'$STOCKADE' run -- printf '\\033[2J'" /dev/null
    contains "$output" '\x1b[2J'
    run -1 script -qec "'$STOCKADE' run -- '$ATTEMPT' type_on_terminal \$(tty)" /dev/null
    script -qec "'$ATTEMPT' type_on_terminal" /dev/null || skip "TIOCSTI is off here, so there is no control"
}

@test "renames and links work within and between writable directories" {
    mkdir a b
    run -0 jailed --write a --write b "node -e '
        fs.mkdirSync(os.tmpdir() + \"/d\");
        fs.writeFileSync(os.tmpdir() + \"/d/f\", \"text\");
        fs.renameSync(os.tmpdir() + \"/d\", \"a/d\");
        fs.renameSync(\"a/d/f\", \"a/f\");
        fs.linkSync(\"a/f\", \"a/g\");
        fs.linkSync(\"a/f\", \"b/g\");
        fs.renameSync(\"a/f\", \"b/f\");'"
    same "$output$(cat a/g b/f b/g)" texttexttext
}

@test "a link or a rename of a readable file is a copy, and of a hidden one is refused" {
    mkdir out
    echo text >shared
    echo secret >hidden
    run -0 jailed --write out --read shared 'ln shared out/a; echo more >>out/a; mv shared out/b; no ln hidden out/c'
    same "$(cat shared out/b) $(stat -c %h shared)" $'text\ntext 1'
    [[ ! -e out/c ]]
    ln hidden out/c
}

@test "a granted file that is absent can be made, and its neighbours cannot" {
    run -0 jailed --write deep/er/file 'umask 027; mkdir -p deep/er; echo text >deep/er/file; cat deep/er/file
        echo no >deep/er/other || mkdir deep/other || rm deep/er/file; echo again >deep/er/file'
    same "$(find deep -printf '%p %m\n') $(<deep/er/file)" $'deep 750\ndeep/er 750\ndeep/er/file 640 again'
    lacks "$output" 'denied read'
}

@test "a granted directory that is absent can be made, filled, and run from" {
    run -0 jailed --write out 'mkdir -p out/bin; cp /bin/echo out/bin; out/bin/echo ran; ln -s bin out/l; ls out/l'
    same "$output" $'ran\necho'
}

@test "a granted file is replaced by write-then-rename, and no other name ever appears" {
    echo old >file
    run -0 jailed --write file 'echo new >file.1234; mv file.1234 file; sed -i s/new/newer/ file
        node -e "fs.writeFileSync(\".tmp\", fs.readFileSync(\"file\") + \"!\"); fs.renameSync(\".tmp\", \"file\")"'
    same "$output$(<file)" $'newer\n!'
    run -0 jailed --write file 'echo stays >file.bak'
    contains "$output" "denied write to $PROJECT/file.bak"
    same "$(ls -A)" file
}

@test "a granted name cannot become a link" {
    mkdir out
    run -0 jailed --write file --write out 'no ln -s /etc/passwd file; ln -s /etc/passwd out/l; no mv -T out/l file'
    [[ ! -L file && -L out/l ]]
}

@test "a granted directory can be removed and made again, or renamed over" {
    mkdir out
    touch out/old
    run -0 jailed --write out 'rm -r out; mkdir out; touch out/a; rm -r out
        mkdir "$TMPDIR/new"; touch "$TMPDIR/new/b"; node -e "fs.renameSync(os.tmpdir() + \"/new\", \"out\")"'
    same "$output$(ls out)" b
}

@test "a carve-out holds against renames of it, and of what leads to it" {
    "$STOCKADE" key >/dev/null
    local before
    before=$(snapshot "$HOME"/.local/state/stockade/key*)
    run -0 jailed --write "$HOME" "cd '$HOME'; echo fine >new; mkdir -p d/stockade; ls; no ls .local/state/stockade
        no mv .local moved; no mv .local/state moved; no mv -T d .config; no ln -s d .config; no chmod 0 .local/state/stockade"
    same "$(snapshot "$HOME"/.local/state/stockade/key*) $(<"$HOME/new")" "$before fine"
    [[ ! -e $HOME/.config && ! -e $HOME/moved ]]
    mv "$HOME/.local" "$HOME/moved"
}

@test "the whole disk does not include other processes" {
    run -1 jailed --read / "cat /proc/$$/cmdline"
    contains "$output" "denied read of /proc/$$/cmdline"
    cat "/proc/$$/cmdline"
}

@test "a daemon that forks again and holds the output is dead when the run ends" {
    mkdir out
    run -0 jailed --write out "setsid sh -c '(sleep 0.2; touch out/late; sleep 62.$$) &'"
    gone "sleep 62.$$"
    sh -c 'setsid sh -c "(sleep 0.3; touch out/control) &"' >/dev/null 3>&-
    eventually test -e out/control
    [[ ! -e out/late ]]
}

@test "a command starts with no signal blocked, and none ignored that its caller did not ignore" {
    run -0 stockade run -- grep -E '^Sig(Blk|Ign)' /proc/self/status
    same "$(awk '/Blk/ { print $2 + 0 }' <<<"$output")" 0
    (((0x$(awk '/Ign/ { print $2 }' <<<"$output") & ~0x$(awk '/^SigIgn/ { print $2 }' /proc/self/status)) == 0))
}

@test "started through the loader, Stockade says why it cannot run a command" {
    local loader
    loader=$(ldd "$STOCKADE" | grep -o '/\S*ld-linux\S*') || skip 'it is linked statically'
    run -125 "$loader" "$STOCKADE" run -- true
    contains "$output" 'start it directly'
}

@test "a timeout ends the whole tree" {
    run -125 jailed --timeout 1 "trap '' TERM; setsid sleep 60.$$ & wait"
    contains "$output" 'timed out'
    gone "sleep 60.$$"
}

@test "the tree dies with Stockade, with the supervisor, with the keeper and with the broker" {
    local victim pid supervisor
    for victim in stockade supervisor keeper broker; do
        "$STOCKADE" run --write . -- sh -c "setsid sleep 61.$$ & touch $victim; wait" </dev/null 3>&- &
        pid=$!
        eventually test -e "$victim"
        supervisor=$(pgrep -P "$pid")
        case $victim in
        stockade) kill -KILL "$pid" ;;
        supervisor) kill -KILL "$supervisor" ;;
        *) kill -KILL "$(pgrep -P "$supervisor" -x "stockade-$victim")" ;;
        esac
        wait "$pid" && fail "it succeeded without its $victim"
        eventually gone "sleep 61.$$"
    done
}

@test "without Landlock, seccomp or a recent ABI, nothing runs" {
    local feature
    for feature in landlock enforcement seccomp; do
        run -125 "$LACKING" "$feature" "$STOCKADE" run --write . -- touch ran
        contains "$output" 'cannot confine'
        run -4 "$LACKING" "$feature" "$STOCKADE" doctor
    done
    STOCKADE_LANDLOCK_ABI=1 run -125 jailed --write . 'touch ran'
    [[ ! -e ran ]]
    jailed --write . 'touch ran'
}

@test "where namespaces or their mounts are refused, the landlock tier is used, unless full was asked for" {
    unset STOCKADE_TIER
    same "$(stockade doctor --json | jq -r .tier)" full
    local feature
    for feature in namespaces mounts; do
        same "$("$LACKING" "$feature" "$STOCKADE" doctor --json | jq -r .tier)" landlock
        run -1 "$LACKING" "$feature" "$STOCKADE" run -- touch ran
        run -125 "$LACKING" "$feature" "$STOCKADE" run --tier full --write . -- touch ran
        [[ ! -e ran ]]
    done
    run -0 "$LACKING" mounts "$STOCKADE" doctor
    contains "$output" 'To get it:'
}

@test "where no /proc can be mounted, the full tier holds and says which layers it has" {
    local query='.checks[] | select(.name == "jail").detail'
    contains "$(stockade doctor --tier full --json | jq -r "$query")" proc
    lacks "$("$LACKING" proc "$STOCKADE" doctor --tier full --json | jq -r "$query")" proc
    run -1 "$LACKING" proc "$STOCKADE" run --tier full -- cat "/proc/$$/cmdline"
}
