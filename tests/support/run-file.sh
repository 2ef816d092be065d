#!/usr/bin/env bash
# One bats file in one configuration, for tests/run.sh, which has made the namespaces.
set -euo pipefail
top=$1 file=$2 tier=$3 user=$4 build=$5
work=$(mktemp -d "$top/run.XXXXXX")
chmod 755 "$work"
binary=$top/repo/build/stockade
[[ $build == plain ]] || binary=$top/repo/build/asan/stockade
jail=("STOCKADE_TIER=$tier")

enter_linux() {
    # shellcheck source=close-network.bash
    source tests/support/close-network.bash

    mount --bind . "$top/repo"
    mount -o remount,bind,ro "$top/repo"

    # A file that sets the machine's policy gets an /etc of its own, and no file sees this machine's.
    if grep -q 'machine_policy\|support/init$' "$file"; then
        mkdir "$work/etc"
        mount -t tmpfs -o mode=755 tmpfs "$work/etc"
        mkdir -p "$work/etc/upper/stockade" "$work/etc/work"
        mount -t overlay -o "lowerdir=/etc,upperdir=$work/etc/upper,workdir=$work/etc/work" overlay /etc
        umount --lazy "$work/etc"
    fi
    mkdir "$work/machine"
    [[ ! -d /etc/stockade ]] || mount --bind "$work/machine" /etc/stockade
    close_network "$work"

    become=()
    if [[ $user == ordinary ]]; then
        name=${SUDO_USER:-nobody}
        [[ $name != root ]] || name=nobody
        # In a user namespace, root's files look like nobody's, which hides what a real package makes of their owner.
        [[ $name != nobody || $file != tests/real/* ]] || name=daemon
        chown -R "$name" "$work"
        become=(setpriv --reuid "$name" --regid "$(id -g "$name")" --clear-groups)
    fi
    [[ $tier != proxy ]] || jail=(STOCKADE_TIER=landlock "STOCKADE_WITHHOLD=bind,denials,tracing,substitutes,transparent-egress")
    if [[ $tier == seatbelt ]]; then
        binary=$top/repo/build/seatbelt/stockade
        mkdir -m 777 "$work/switches"
        jail+=("SEATBELT_SWITCHES=$work/switches")
        become=("$top/repo/build/seatbelt/kernel" "$work/switches" "${become[@]}")
    fi
    node=$(dirname "$(command -v node)")
    path=${node/#$PWD/$top/repo}:/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin
    [[ ! -d .cache/jq ]] || path=$top/repo/.cache/jq/bin:$path
}

enter_macos() {
    # shellcheck source=macos.bash
    source tests/support/macos.bash
    [[ ${MACOS_CLOSED_FOR:-} == "$top" ]] || macos_refuse 'the network has not been closed'
    trap 'macos_leave "$work"' EXIT
    macos_enter "$work"
    become=(sudo -u "$MACOS_USER" /usr/bin/env "PATH=$PATH")
    path=$top/repo/.cache/node-recent/bin:$(macos_tools):/usr/bin:/bin:/usr/sbin:/sbin
}

if [[ $OSTYPE == darwin* ]]; then enter_macos; else enter_linux; fi

log=$top/logs/${work##*.} status=0
cd "$top/repo"
"${become[@]}" env -i --default-signal=INT,QUIT "PATH=$path" "HOME=$work" "TMPDIR=$work" LANG=C.UTF-8 "REPO=$top/repo" \
    "STOCKADE=$binary" "${jail[@]}" "TEST_HOSTS=$work/hosts" ASAN_OPTIONS=exitcode=99 \
    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1 "BATS_TEST_TIMEOUT=$((600 + 100 * ${ROUNDS:-0}))" "EVIDENCE=${EVIDENCE:-}" "POINTS=${POINTS:-}" \
    "MANAGERS=${MANAGERS:-}" "ROUNDS=${ROUNDS:-}" "SEED=${SEED:-}" \
    bats --tap --print-output-on-failure ${FILTER:+--filter "$FILTER"} "$file" </dev/null >"$log" 2>&1 || status=1

summary="$file ($tier, $user, $build): $(grep -c '^ok ' "$log" || true) ok in ${SECONDS}s"
printf '%s\n' "$summary" "$(awk '/^ok .* # skip/ || !/^(ok |1\.\.)/' "$log")" | sed '/^$/d'
exit "$status"
