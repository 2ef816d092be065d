# A command under `exec`, and an own script, have the caller's streams and signals, and a terminal of their own.
# shellcheck disable=SC2154,SC2016  # bats sets stderr; the shell on the terminal expands its own variables
load ../support/common

setup() {
    common_setup
    echo '{"name": "project"}' >package.json
    cp "$REPO/tests/e2e/fixtures/foreground/program.py" .
    export JAILED="$STOCKADE exec --" PROGRAM='python3 -I -S program.py' LOG=$BATS_TEST_TMPDIR/log
    IS_STILL='was=$(wc -c <ticks); sleep 0.2; ((was == $(wc -c <ticks)))'
}

teardown() {
    [[ -z ${job:-} ]] || kill -KILL "$job" 2>/dev/null || true
}

# at_terminal STEP VALUE...: see terminal.py.
at_terminal() {
    run -0 python3 -I -S "$REPO/tests/e2e/fixtures/foreground/terminal.py" "$@" 3>&-
}

# start ARGUMENT...: Stockade, in a process group of its own. Sets `job`.
start() {
    setsid env --default-signal "$STOCKADE" "$@" >"$LOG" 2>&1 3>&- &
    job=$!
}

logged() {
    eventually grep -q "$1" "$LOG" || fail "$(<"$LOG")"
}

ends_with() {
    local status=0
    wait "$job" || status=$?
    job=''
    same "$status" "$1"
}

# tree PID: its descendants, the deepest first, and itself.
tree() {
    local child
    for child in $(<"/proc/$1/task/$1/children"); do tree "$child"; done
    echo "$1"
}

own_script() {
    jq -n --arg script "$1" '{name: "project", scripts: {prepare: $script}}' >package.json
    echo '{"name": "project", "lockfileVersion": 3, "packages": {"": {"name": "project"}}}' >package-lock.json
    mkdir node_modules
}

@test "files and pipes are the command's streams, also by their names in /dev, and unread input stays" {
    local outside=$HOME/.ssh copy='head -c 4 /dev/stdin >/dev/stdout; echo error >/dev/stderr'
    mkdir "$outside"
    printf 'one\ntwo\n' >"$outside/in"
    stockade exec -- sh -c "$copy" <"$outside/in" >"$outside/out" 2>"$outside/errors"
    same "$(<"$outside/out") $(<"$outside/errors")" 'one error'
    same "$({ stockade exec -- sh -c 'read -r _' && cat; } <"$outside/in")" two
    same "$(seq 100000 | { stockade exec -- sh -c "$copy" 2>/dev/null && cat; } | cksum)" "$(seq 100000 | cksum)"
    same "$(seq 300000 | stockade exec -- cksum)" "$(seq 300000 | cksum)"
    run -141 env --default-signal bash -o pipefail -c '$JAILED yes | head -n 1'
    same "$output" y
}

@test "the other end of a pipe sees the command close it, and Node is told of no channel" {
    local script='echo "${NODE_CHANNEL_FD-none}" >/dev/stdout; exec <&- >&-
        timeout 30 sh -c "until [ -e eof ] && [ -e broken ]; do sleep 0.02; done"'
    { yes || touch broken; } | NODE_CHANNEL_FD=3 "$STOCKADE" exec -- sh -c "$script" | { cat >out && touch eof; }
    same "${PIPESTATUS[1]} $(<out)" '0 none'
}

@test "a stream gives nothing more: no write to the pipe or file that is its input, no directory, no loose socket" {
    local script='sh -c "echo echo injected >/dev/stdin"'
    same "$(echo "$script" | bash)" injected
    same "$(echo "$JAILED $script" | bash)" ''
    mkdir "$HOME/.ssh"
    echo secret >"$HOME/.ssh/key"
    run ! stockade exec -- sh -c 'echo more >>/dev/stdin' <"$HOME/.ssh/key"
    same "$(<"$HOME/.ssh/key")" secret
    local list=(python3 -I -S -c 'import os; print(os.listdir(3))')
    same "$(sh -c '"$@" 3<&0 </dev/null' - "${list[@]}" <"$HOME/.ssh")" "['key']"
    run -1 stockade exec -- sh -c '"$@" 3<&0 </dev/null' - "${list[@]}" <"$HOME/.ssh"
    contains "$output" 'Not a directory'
    local kind=(stat -L -c %F /dev/stdin)
    same "$(python3 -I -S program.py on_datagrams "${kind[@]}")" socket
    same "$(python3 -I -S program.py on_datagrams "$STOCKADE" exec -- "${kind[@]}")" fifo
}

@test "a signal to Stockade reaches the command once, even if all of the tree gets it, and one to its group reaches the command's group" {
    start exec -- python3 -I -S program.py signals
    logged 'command waits' && logged 'child waits'
    kill -USR1 -- "-$job"
    logged 'child got SIGUSR1' && logged 'command got SIGUSR1'
    for name in INT HUP QUIT ALRM WINCH; do
        kill "-$name" "$job"
        logged "command got SIG$name"
    done
    kill -USR1 "$job"
    eventually awk '/command got SIGUSR1/ { n++ } END { exit n < 2 }' "$LOG"
    local all
    mapfile -t all < <(tree "$job")
    kill -TERM "${all[@]}"
    logged 'child got SIGTERM' && logged 'command got SIGTERM'
    eventually grep -q '^ShdPnd:.0*$' "/proc/$job/status"
    kill -USR2 "$job"
    ends_with 7
    same "$(grep -c 'command got' "$LOG") $(grep -c 'child got' "$LOG")" '8 2'
}

@test "killing Stockade kills the tree" {
    start exec -- python3 -I -S program.py ticks
    eventually test -s ticks
    kill -KILL "$job"
    ends_with 137
    eventually bash -c "$IS_STILL"
}

@test "the command ignores and blocks the signals that Stockade's caller did" {
    local caller=(env --default-signal --ignore-signal=HUP --block-signal=USR1)
    # Of the first 28 signals: the C library's own may be ignored for a child of make's.
    local show=(sed -nE 's/^(Sig[BI]..):.*(.{7})$/\1 \2/p' /proc/self/status)
    same "$("${caller[@]}" "$STOCKADE" exec -- "${show[@]}")" $'SigBlk 0000200\nSigIgn 0000001'
    same "$("${caller[@]}" "${show[@]}")" $'SigBlk 0000200\nSigIgn 0000001'
}

@test "an own script writes to standard error, is sent an interrupt, and is stopped if it goes on" {
    own_script "exec $PROGRAM signals"
    setsid env --default-signal "$STOCKADE" build >/dev/null 2>"$LOG" 3>&- &
    job=$!
    logged 'command waits'
    kill -TERM "$job"
    ends_with 143
    logged 'command got SIGTERM'
}

@test "on a terminal, lines are edited and echoed once, Ctrl-D ends them, and a password does not show" {
    at_terminal enter '$JAILED $PROGRAM lines' see 'read?' enter $'firsx\x7ft' see "gave b'first\\n'" \
        enter second see "select gave b'second\\n'" enter third see "poll gave b'third\\n'" \
        press $'fourth\x04' see "epoll gave b'fourth'" press $'\x04' see "the end is b''" \
        see 'password: ' enter hunter2 see 'the password has 7' see 'ready> '
    same "$(grep -o second <<<"$output" | wc -l)" 2
    lacks "$output" hunter2
    lacks "$output" $'\r\r'
}

@test "pasted lines are echoed once, and a quoted key is text" {
    at_terminal enter '$JAILED sh -c "echo go\$?; exec wc -lc"' see go0 press $'pasted\npasted\npasted\npasted\n' \
        enter $'a\x16\x03b\x16\x7f' press $'\x04' see '5      33' see 'ready> '
    same "$(grep -o pasted <<<"$output" | wc -l) $(grep -o '\^C' <<<"$output" | wc -l)" '4 1'
}

@test "Ctrl-C that the command reads and dies of ends a loop, and a stop of its own does not hang a pipeline" {
    at_terminal enter 'for i in 1 2; do $JAILED $PROGRAM interrupts; echo round $i; done' see 'any key?' press $'\x03' \
        see 'ready> ' enter '$JAILED sh -c "kill -TSTP 0; echo back\$?" | cat' see back0 see 'ready> '
    lacks "$output" 'round 1'
}

@test "a watch mode gets each key and the window's size, can suspend itself, and the terminal is put back" {
    at_terminal size '30 100' enter 'stty -g >before; $JAILED $PROGRAM keys' see 'size 100 30' \
        press a see 'key 97' press $'\x03' see 'key 3' size '40 120' see 'size 120 40' \
        press $'\x1a' see Stopped see 'ready> ' enter 'stty -g >stopped; fg' see continued \
        press b see 'key 98' press q see $'\e[?1049l\e[?25h' see 'ready> ' \
        enter 'echo status $?; stty -g >after' see 'status 137' see 'ready> '
    cmp before stopped
    cmp before after
}

@test "Ctrl-C reaches the command's group, whose last processes get time to end" {
    at_terminal enter '$JAILED $PROGRAM lingers' see 'child waits' press $'\x03' see 'child tidied' see 'ready> ' \
        enter 'echo status $?' see 'status 130'
}

@test "Ctrl-Z stops all of the jail, fg continues it, and closing the window ends it" {
    at_terminal enter '$JAILED sh -c "$PROGRAM ticks & wait"' see ticking holds 'test -s ticks' \
        press $'\x1a' see Stopped holds "$IS_STILL" enter 'rm ticks; fg' holds '(($(wc -c <ticks) > 60)) 2>/dev/null' \
        close -
    eventually bash -c "$IS_STILL"
}

@test "what is typed ahead stays for the shell, and a job in the background runs to its end" {
    own_script 'printf "\033[32mstarted\033[0m\n"; until [ -e go ]; do sleep 0.02; done'
    at_terminal enter '$STOCKADE build' see $'\e[32mstarted' enter 'echo typed $((6 * 7))' see '7))' \
        holds 'sleep 0.2; touch go' see 'typed 42' \
        enter 'stty tostop; $JAILED sh -c "stty raw; echo ran \$((2 * 2))" & wait $!; echo status $?' \
        see 'ran 4' see 'status 0'
}

@test "a pager that follows the command keeps its keys" {
    at_terminal enter '$JAILED sh -c "echo first; until [ -e go ]; do sleep 0.02; done" | { head -n 1; $PROGRAM lines <$TTY; }' \
        see 'read?' enter typed see "gave b'typed\\n'" press $'\x03' see 'ready> '
}

@test "the user's terminal is out of reach, and terminals of the command's own making work" {
    at_terminal enter '$PROGRAM reach $TTY' see "the user's terminal; read done write done" \
        enter '$JAILED $PROGRAM reach $TTY' see 'own terminal; read refused write refused' see 'ready> ' \
        enter '$JAILED $PROGRAM nested' see 'inner True' see 'ready> '
    same "$(stockade exec -- script -qec 'test -t 0 && echo on a terminal' /dev/null)" $'on a terminal\r'
}

@test "a jail that may read the user's terminal cannot change it, and the profile cannot be given it" {
    local change='STOCKADE_LANDLOCK_ABI=4 $STOCKADE run --read /dev -- stty -F $TTY'
    at_terminal enter "$change -echo" see 'Inappropriate ioctl' see 'ready> ' holds 'stty -aF "$TTY" | grep -q " echo "' \
        enter 'stty -F $TTY -echo' holds 'stty -aF "$TTY" | grep -q " -echo "'
    for path in /dev /dev/pts; do
        run -2 stockade allow . --read "$path"
    done
}

@test "escapes that make a terminal act or answer are dropped, and an answer does not reach the shell" {
    printf '\e[1mbold\e]52;c;aGk=\a\e]2;title\a\e[21t\eP$qm\e\\\e[6n\x05end\n' >escapes
    at_terminal enter 'cat escapes' see $'\e]52;c;aGk=\a' see 'ready> ' \
        enter '$JAILED cat escapes' see $'\e[1mboldend' see 'ready> ' \
        enter '$JAILED $PROGRAM asks' see $'\e[6n' press $'\e[12;34R' see 'ready> ' \
        enter 'echo clean $((6 * 7))' see 'clean 42' see 'ready> ' \
        enter '$PROGRAM asks; stty sane' see $'\e[6n' see 'ready> ' press $'\e[12;34R' enter '' see '34R: not found'
}
