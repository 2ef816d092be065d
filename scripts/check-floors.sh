#!/usr/bin/env bash
# Holds the rules of docs/architecture.md over a source tree:
#
#     scripts/check-floors.sh SOURCES [OBJECTS [SYSTEM]]
#
# With the directory of its compiled objects, it also fails if files call each other in a circle. For macOS's
# objects, set NM to a program that reads Mach-O.
set -euo pipefail

declare -A floor=([base]=0 [os]=1 [egress]=2 [stage]=2 [journal]=2 [policy]=2 [pool]=2 [toolchain]=2 [jail]=3
    [call]=4 [tree]=5 [managers]=6 [cache]=7 [scripts]=8 [review]=9 [measure]=9 [agent]=9 [corpus]=10 [cli]=11)
objects=${2:+$(realpath "$2")}
other_system=macos
[[ ${3:-} != macos ]] || other_system=linux
status=0
cd "$1"

while IFS=: read -r file line text; do
    from=${file%%/*} included=${text#*\"}
    to=${included%%/*}
    if [[ $from != "$to" ]] && { [[ -z ${floor[$from]:-} || -z ${floor[$to]:-} ]] || ((floor[$to] >= floor[$from])); }; then
        echo "$file:$line: $from/ may not include from $to/" >&2
        status=1
    elif [[ $included =~ /(linux|macos)/ && $file != *"${BASH_REMATCH[0]}"* ]]; then
        echo "$file:$line: only a ${BASH_REMATCH[1]}/ folder may include from one" >&2
        status=1
    fi
done < <(grep -rnE '^#include "[^"]+/' -- *)

# forbid RULE PATTERN [EXEMPT]: no line matches, but in files whose path matches EXEMPT.
forbid() {
    if grep -rnE "$2" --include='*.[ch]' -- * | grep -vE "^(${3:-$})" >&2; then
        echo "$1" >&2
        status=1
    fi
}

forbid 'only cli/ prints or exits' '\b(printf|puts|perror|exit)\(|\bstd(out|err)[,)]' 'cli/|[^:]*main\.c:'

linux_calls='syscall|prctl|unshare|setns|clone|signalfd|eventfd|timerfd_\w+|epoll_\w+|inotify_\w+|pidfd_\w+'
linux_calls+='|memfd_create|statx|f?statfs|renameat2|copy_file_range|sendfile|splice|fallocate|syncfs|pipe2|dup3'
linux_calls+='|accept4|close_range|closefrom|prlimit|sched_[gs]etaffinity|sysinfo|getauxval|gnu_get_libc_\w+'
linux_calls+='|pthread_mutexattr_set(robust|pshared)|pthread_mutex_consistent|fdatasync'
linux_names='SYS_\w+|O_PATH|O_TMPFILE|AT_EMPTY_PATH|RENAME_(EXCHANGE|NOREPLACE)|F_OFD_\w+|MAP_SHARED'
linux_names+='|SOCK_(CLOEXEC|NONBLOCK)|MSG_CMSG_CLOEXEC'
macos_calls='kqueue|kevent(64)?|proc_(pid|list)\w+|sysctl\w*|f?clonefile(at)?|f?copyfile|[fl]?chflags|f?[gs]etattrlist\w*'
macos_calls+='|sandbox_(init|check|free)\w*|renameatx_np|renamex_np|confstr|_NS\w+|_dyld_\w+'
macos_names='F_FULLFSYNC|F_GETPATH|O_(NOFOLLOW_ANY|SYMLINK|SEARCH|EVTONLY)|RENAME_(SWAP|EXCL)|SO_NOSIGPIPE|st_\w+timespec'
macos_names+='|st_flags|POSIX_SPAWN_CLOEXEC_DEFAULT'
below_the_boundary='os/|jail/(linux|macos)/'
forbid 'only os/ and a back end may fork' '\bv?fork\(' "$below_the_boundary"
forbid 'only os/ and a back end may use /proc or /sys' '"/(proc|sys)[/"]' "$below_the_boundary"
forbid "only os/ and a back end may use one kernel's calls" \
    "\\b($linux_calls)\\(|\\b($linux_names)\\b|<(linux|gnu|asm)/" 'os/|jail/linux/'
# That keeps macOS's back end fit to run on Linux, against a simulated kernel.
forbid "only os/ may use macOS's calls" "\\b($macos_calls)\\(|\\b($macos_names)\\b|<(mach|mach-o)/|<libproc" 'os/'
forbid 'only os/ may call fsync, which on macOS does not reach the disk: use file_sync' '\bfsync\(' 'os/|jail/linux/'
forbid 'only os/ and a back end may ask which system this is' '^\s*#\s*(if|elif).*(__linux|__APPLE|_WIN32|__GLIBC)' \
    "$below_the_boundary"
forbid 'only measure/ may turn the policy off' 'permits?_policy_off' 'measure/|jail/'
forbid 'only measure/ may divert a host' 'gate_diversion|diversion *=[^=]' 'measure/|jail/plan\.|egress/'

# Prints "USER DEFINER" for each symbol that one object takes from another.
uses() {
    find . -name "$other_system" -prune -o -name '*.c' ! -name '*main.c' -print | sed 's/\.c$/.o/' |
        (cd "$objects" && xargs "${NM:-nm}" -A -g -P) |
        awk '{ sub(/\.o:$/, "", $1); sub(/^\.\//, "", $1) }
            $3 == "U" { wanted[$1 " " $2]; next }
            { definer[$2] = $1 }
            END { for (use in wanted) { split(use, part, " "); if (part[2] in definer) print part[1], definer[part[2]] } }'
}

if [[ $objects ]] && ! uses | sort -u | tsort >/dev/null; then
    echo 'no files may call each other in a circle' >&2
    status=1
fi
exit "$status"
