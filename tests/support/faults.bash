# Runs a command again and again from the same files, with a fault at another point each time (programs/inject.c).
#
#   faults_keep, faults_restore         save, and put back, $HOME, $TMPDIR and $PROJECT
#   sweep CHECK FAULT STEP COMMAND...   tries every STEP-th point, and fails at the end with all that went wrong.
#                                       $FIRST is where it starts; $POINTS keeps those whose "CALL FILE" matches
#
# CHECK is a function that judges what the fault left, and mends it as the user's next run would. It gets the
# command's exit status, and its output is in $SAID. A line that it prints is a failure.
# Load common and project first.

faults_keep() {
    mkdir "$BATS_TEST_TMPDIR/before"
    cp -a "$HOME" "$TMPDIR" "$PROJECT" "$BATS_TEST_TMPDIR/before"
}

faults_restore() {
    cd / && rm -rf "$HOME" "$TMPDIR" "$PROJECT" && cp -a "$BATS_TEST_TMPDIR"/before/* "$BATS_TEST_TMPDIR" &&
        cd "$PROJECT" || return
}

# _faults_inject FAULT POINT COMMAND... LeakSanitizer does not work under ptrace.
_faults_inject() {
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 "$REPO/build/tests/bin/inject" "$1" "$2" "$BATS_TEST_TMPDIR/points" \
        "${@:3}" </dev/null >"$SAID" 2>&1
}

# _faults_judge FAULT STATUS: Stockade neither crashes nor hangs, and names the cause of a failure.
_faults_judge() {
    case $1:$2 in
    *:0 | kill-*:[1-4] | kill-*:125 | kill-*:137) ;;
    EIO:[1-4] | EIO:125) [[ $(<"$SAID") == *'Input/output error'* ]] || echo 'the cause is not named' ;;
    ENOSPC:[1-4] | ENOSPC:125) [[ $(<"$SAID") == *'No space left'* ]] || echo 'the cause is not named' ;;
    *) echo "it exited with $2" ;;
    esac
}

# In install_scene, the user works in public/ while a script that writes there waits at a pipe, and again after the fault.
_faults_user_arrives() {
    USER_AT_WORK=''
    [[ -d node_modules/gate ]] || return 0
    mkfifo node_modules/gate/pipe
    (exec 3>node_modules/gate/pipe && _faults_user_edits meanwhile && touch "$SAID.edited") 3>&- &
    USER_AT_WORK=$!
}

_faults_user_edits() {
    echo "$1" | tee -a public/{both,kept,notes} >/dev/null
}

_faults_user_leaves() {
    [[ $USER_AT_WORK ]] || return 0
    # If the script did not get that far, neither has the user, who now edits at once.
    until [[ -e $SAID.edited ]]; do sleep 0.005 <>node_modules/gate/pipe; done
    wait "$USER_AT_WORK"
    rm node_modules/gate/pipe "$SAID.edited"
    _faults_user_edits later
}

# Prints each of the user's edits that is neither in its place nor saved where a message says. $1 is what was said since.
check_edits() {
    local edit saved
    [[ $USER_AT_WORK ]] || return 0
    [[ $(cat public/{kept,notes} | xargs) == 'mine meanwhile later meanwhile later' ]] ||
        echo "the user's own files are now: $(cat public/{kept,notes})"
    mapfile -t saved < <(sed -n 's/.* are saved in //p' "$SAID" - <<<"$1")
    for edit in meanwhile later; do
        grep -rqx "$edit" --include='both*' public "${saved[@]}" || echo "the edit '$edit' of a file that the script wrote is lost"
    done
}

# A subshell, without the trap by which bats traces each line.
sweep() (
    trap - DEBUG
    local check=$1 fault=$2 step=$3 points point status=0 found tried=0 failed=0
    SAID=$BATS_TEST_TMPDIR/said
    faults_restore
    _faults_user_arrives
    _faults_inject "$fault" 0 "${@:4}" || status=$?
    _faults_user_leaves
    ((status == 0)) || fail 'it fails with no fault:' "$(<"$SAID")" || return
    mapfile -t points <"$BATS_TEST_TMPDIR/points"
    # shellcheck disable=SC2013  # each line is a number
    for point in $(grep -nE "${POINTS:-}" "$BATS_TEST_TMPDIR/points" |
        awk -F : -v step="$step" -v first="${FIRST:-1}" 'NR % step == first % step { print $1 }'); do
        faults_restore
        status=0
        _faults_user_arrives
        _faults_inject "$fault" "$point" "${@:4}" || status=$?
        _faults_user_leaves
        found=$(_faults_judge "$fault" "$status" && "$check" "$status" 2>&1) || found+=$'\nthe check broke off'
        tried=$((tried + 1))
        [[ -n $found ]] || continue
        failed=$((failed + 1))
        printf '%s at point %d, %s: exit %d\n' "$fault" "$point" "${points[point - 1]//$BATS_TEST_TMPDIR/}" "$status"
        ((failed > 5)) || printf '%s\n' "$found" "$(sed 's/^/  | /' "$SAID")"
    done
    [[ $BATS_TEST_FILENAME != */faults/* ]] || echo "# $BATS_TEST_DESCRIPTION: $fault at $tried of ${#points[@]} points; $failed went wrong" >&3
    ((tried && !failed))
)

# listing PATH...: types, modes, link targets and text, less the files that the user edits.
listing() {
    { find "$@" -printf '%p %y %m %l\n' 2>&1; grep -rs '' "$@" /dev/null; } | grep -vE '^public/(both|kept|notes)' | sort
}

# Prints each lease, stage, private directory and temporary file that is still there.
leftovers() {
    find "$HOME" "$TMPDIR" "$PROJECT" \( -path '*/pool/*' -o -path '*stockade/stages/*' -o -path '*/pending/*/*' \
        -o -path '*/.stockade/pristine' \
        -o -path "$TMPDIR/*" -o -name '*.tmp' \) -prune -printf 'left: %p\n'
}

# Prints why, unless the user's runs can be exported, and verify as complete or plainly incomplete.
check_journals() {
    local runs=("$HOME"/.local/state/stockade/runs/*.jsonl) bundle=$BATS_TEST_TMPDIR/bundle said status=0
    runs=("${runs[@]##*/}")
    rm -rf "$bundle"
    "$STOCKADE" key >"$bundle.pub"
    said=$("$STOCKADE" runs export "${runs[@]%.jsonl}" --out "$bundle" 2>&1 &&
        "$STOCKADE" verify "$bundle" --key "$bundle.pub" 2>&1) || status=$?
    ((status == 0 || status == 3)) || echo "the journals do not verify: $said"
}

# An install of three packages: one that changes itself and makes a bin, one that also writes in the project, and an
# optional one that fails. No script can run twice unnoticed. The package manager is a stand-in that unpacks
# what is missing, so an install starts each package again from its copy.
install_scene() {
    mkdir "$BATS_TEST_TMPDIR/bin" "$PROJECT/public"
    # shellcheck disable=SC2016  # the stand-in expands it
    printf '#!/bin/sh\nfor p in own wide broken; do [ -e node_modules/$p ] || cp -a "%s/$p" node_modules; done\n' \
        "$BATS_TEST_TMPDIR/tarballs" >"$BATS_TEST_TMPDIR/bin/npm"
    chmod +x "$BATS_TEST_TMPDIR/bin/npm"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
    echo mine | tee public/{log,kept,both} >/dev/null
    project_package own --file log first --file gone text --bin tool=tool.sh \
        --preinstall 'echo pre >>log' --postinstall 'echo post >>log && rm gone && echo tool >tool.sh && chmod +x tool.sh'
    # shellcheck disable=SC2016  # the script's shell expands it
    project_package wide --needs own \
        --postinstall 'echo ran >>log && cd "$INIT_CWD/public" && echo ran >>log && echo new >new &&
            echo ran >>both && { cat ../node_modules/gate/pipe 2>/dev/null; true; }'
    project_package broken --optional --file index.js text --postinstall 'echo half >index.js; exit 1'
    project_package plain
    project_package gate
    project_write
    cp -a node_modules "$BATS_TEST_TMPDIR/tarballs"
    "$STOCKADE" allow wide --write public/ 2>/dev/null
}

declare -gA INSTALL_PARTS=([own]=node_modules/own [wide]='node_modules/wide public' [broken]=node_modules/broken)
declare -gA INSTALL_OLD INSTALL_NEW

# install_outcomes COMMAND...: notes each package as it is now, and as the command leaves it.
# shellcheck disable=SC2086  # a part is a list of paths
install_outcomes() {
    local part
    faults_keep
    for part in "${!INSTALL_PARTS[@]}"; do INSTALL_OLD[$part]=$(listing ${INSTALL_PARTS[$part]}); done
    "$@" 2>"$BATS_TEST_TMPDIR/said" || fail "$(<"$BATS_TEST_TMPDIR/said")"
    for part in "${!INSTALL_PARTS[@]}"; do INSTALL_NEW[$part]=$(listing ${INSTALL_PARTS[$part]}); done
    INSTALL_WHOLE=$(install_listing)
}

install_listing() {
    listing node_modules/{*,.bin} public stockade.json
}

# A CHECK for install_scene. Building a package with no scripts settles what was left, and builds nothing.
# shellcheck disable=SC2086
check_install() {
    local part now said
    said=$("$STOCKADE" build plain 2>&1) || echo "the next run failed: $said"
    check_edits "$said"
    for part in "${!INSTALL_PARTS[@]}"; do
        now=$(listing ${INSTALL_PARTS[$part]})
        [[ $now == "${INSTALL_NEW[$part]}" ]] && continue
        [[ $now == "${INSTALL_OLD[$part]}" ]] || echo "$part is neither old nor new: $now"
        (($1)) || [[ $part == broken ]] || echo "it reported success, and $part is not new"
    done
    said=$("$STOCKADE" build 2>&1) || echo "the build after that failed: $said"
    now=$(install_listing)
    [[ $now == "$INSTALL_WHOLE" ]] || diff <(echo "$INSTALL_WHOLE") <(echo "$now")
    leftovers
    check_journals
}
