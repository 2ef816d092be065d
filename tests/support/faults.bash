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

# A subshell, without the trap by which bats traces each line.
sweep() (
    trap - DEBUG
    local check=$1 fault=$2 step=$3 points point status found tried=0 failed=0
    SAID=$BATS_TEST_TMPDIR/said
    faults_restore
    _faults_inject "$fault" 0 "${@:4}" || fail 'it fails with no fault:' "$(<"$SAID")" || return
    mapfile -t points <"$BATS_TEST_TMPDIR/points"
    # shellcheck disable=SC2013  # each line is a number
    for point in $(grep -nE "${POINTS:-}" "$BATS_TEST_TMPDIR/points" |
        awk -F : -v step="$step" -v first="${FIRST:-1}" 'NR % step == first % step { print $1 }'); do
        faults_restore
        status=0
        _faults_inject "$fault" "$point" "${@:4}" || status=$?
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

# listing PATH...: types, modes, link targets and text, less the random token of a built package.
listing() {
    find "$@" -printf '%p %y %m %l\n' 2>&1 | sort
    grep -rs --exclude=.stockade-built '' "$@" /dev/null | sort
}

# Prints each lease, stage, private directory and temporary file that is still there.
leftovers() {
    find "$HOME" "$TMPDIR" "$PROJECT" \( -path '*/pool/*' -o -path '*stockade/stages/*' -o -path '*/pending/*/*' \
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
# optional one that fails. No script can run twice unnoticed. The package manager is a stand-in that does nothing.
install_scene() {
    mkdir "$BATS_TEST_TMPDIR/bin" "$PROJECT/public"
    ln -s /bin/true "$BATS_TEST_TMPDIR/bin/npm"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
    echo mine | tee public/{log,kept} >/dev/null
    project_package own --file log first --file gone text --bin tool=tool.sh \
        --preinstall 'echo pre >>log' --postinstall 'echo post >>log && rm gone && echo tool >tool.sh && chmod +x tool.sh'
    # shellcheck disable=SC2016  # the script's shell expands it
    project_package wide --needs own \
        --postinstall 'echo ran >>log && cd "$INIT_CWD/public" && echo ran >>log && echo new >new'
    project_package broken --optional --file index.js text --postinstall 'echo half >index.js; exit 1'
    project_package plain
    project_write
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
