#!/bin/bash
# What runs in the guest. Its last line is the verdict that boot.sh looks for.
export PATH=/node/bin:/usr/bin:/usr/sbin HOME=/tmp JOBS=1
cd /repo || exit
status=0

suite() {
    tests/run.sh "$@" || status=1
}

# As systemd does for a user's session.
delegate_cgroup() {
    local top=/sys/fs/cgroup
    mount -t cgroup2 cgroup "$top"
    mkdir -p "$top/delegated/session"
    echo '+memory +cpu' | tee "$top/cgroup.subtree_control" "$top/delegated/cgroup.subtree_control" >/dev/null
    chown -R nobody "$top/delegated"
    echo $$ >"$top/delegated/session/cgroup.procs"
}

delegate_cgroup
echo 1 >/proc/sys/kernel/yama/ptrace_scope || status=1 # as Ubuntu has it
echo "Linux $(uname -rm)"
[[ -e build/stockade ]] || make -j"$(nproc)" WERROR=-Werror all test-programs >/dev/null || status=1
build/stockade doctor 2>&1 | cat
mapfile -t arguments </arguments
if ((${#arguments[@]})); then
    suite "${arguments[@]}"
else
    for file in tests/e2e/jail.bats tests/e2e/canaries.bats; do
        suite --tier landlock --user root "$file"
        suite --tier full --user ordinary "$file"
    done
    second=lefthook
    [[ $(uname -m) == x86_64 ]] || second=husky # only the host's binaries are downloaded
    suite --tier landlock,full --user ordinary --filter "^(simple-git-hooks|$second) " tests/real/npm.bats
    suite --tier landlock,full --user ordinary tests/kernels/cgroup.bats
fi
((status)) || echo 'all held'
echo o >/proc/sysrq-trigger
read -rt 60 _ # a builtin, since the disks are going
