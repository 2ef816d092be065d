# What stands in for namespaces on a Mac, for tests/run.sh. The tests run one at a time as a user of their own, whom
# the packet filter keeps to this machine. That replaces the filter's rules and makes an account, and neither is undone.
# The system's resolver still looks names up for that user. A Mac's own bash, 3.2, reads this file first.

MACOS_USER=stockade-test
# Both are of a range for documentation, and on loopback. Origins listen at the first; the filter closes the second.
MACOS_ORIGINS=203.0.113.1 MACOS_CLOSED=203.0.113.2

macos_refuse() {
    echo "tests/run.sh: $1. No test was run" >&2
    exit 4
}

macos_require_consent() {
    [[ ${DISPOSABLE_MACHINE:-} == yes ]] ||
        macos_refuse "on a Mac this changes the firewall and the accounts, so it needs DISPOSABLE_MACHINE=yes"
}

# Prints the directories of the GNU tools that the tests are written for, as a PATH.
macos_tools() {
    local name
    for name in coreutils findutils gawk gnu-sed gnu-tar grep; do
        printf '%s:' "$HOMEBREW_PREFIX/opt/$name/libexec/gnubin"
    done
    echo "$HOMEBREW_PREFIX/bin"
}

# An administrator, as a Mac's owner is: no other may read the system's log. It has no password, and so no sudo.
macos_make_user() {
    local field
    ! id "$MACOS_USER" >/dev/null 2>&1 || return 0
    dscl . -create "/Users/$MACOS_USER"
    for field in UniqueID=799 PrimaryGroupID=20 UserShell=/bin/sh NFSHomeDirectory=/private/var/empty; do
        dscl . -create "/Users/$MACOS_USER" "${field%=*}" "${field#*=}"
    done
    dseditgroup -o edit -a "$MACOS_USER" -t user admin
}

# The filter knows the owners of TCP and UDP sockets only, so nobody may ping.
macos_filter() {
    ifconfig lo0 alias "$MACOS_ORIGINS/32"
    ifconfig lo0 alias "$MACOS_CLOSED/32"
    pfctl -q -f - <<END
table <near> const { 127.0.0.1, ::1, $MACOS_ORIGINS }
block return out quick proto { tcp, udp } from any to ! <near> user $MACOS_USER
block drop out quick inet proto icmp all icmp-type { echoreq, timereq, maskreq }
block drop out quick inet6 proto icmp6 all icmp6-type echoreq
END
    pfctl -q -E
}

# macos_reaches ADDRESS [COMMAND...]: whether a Node that COMMAND starts can connect to a listener of its own there.
# Prints yes or no, and nothing if it could not listen.
macos_reaches() {
    "${@:2}" "$MACOS_NODE" -e '
        const host = process.argv[1], answer = (word) => () => { console.log(word); process.exit() }
        const server = net.createServer().listen(0, host, () =>
            net.connect({ host, port: server.address().port, timeout: 3000 }, answer("yes"))
                .on("error", answer("no")).on("timeout", answer("no")))' "$1"
}

# macos_close NODE: as root. The one rule closes every other address as it does $MACOS_CLOSED, which root reaches.
macos_close() {
    local become=(sudo -u "$MACOS_USER") found
    MACOS_NODE=$1
    macos_require_consent
    macos_make_user
    macos_filter
    found=$(cd / && macos_reaches "$MACOS_CLOSED" && macos_reaches "$MACOS_ORIGINS" "${become[@]}" &&
        macos_reaches "$MACOS_CLOSED" "${become[@]}") || true
    [[ $found == $'yes\nyes\nno' ]] || macos_refuse "the packet filter does not keep $MACOS_USER to this machine"
}

# macos_enter WORK: for one file. Its names go in the machine's own list, which macos_leave puts back.
macos_enter() {
    cp /private/etc/hosts "$1.hosts"
    mkdir "$1/machine"
    chown -R "$MACOS_USER" "$1" /private/etc/hosts
    ln -s /private/etc/hosts "$1/hosts"
}

macos_leave() {
    cat "$1.hosts" >/private/etc/hosts
    chown root /private/etc/hosts
}
