#!/bin/sh
# git, in a jail that keeps the repository's config closed, at which git would stop. In that one repository its common
# directory is then one of links to the real entries, with a copy of the config. It guards nothing.
# git_copies.c sets $git and $common after the first line.
: "${git:?}" "${common:?}"
copies=${0%/bin/git}/copies

# Sets $command, and succeeds if the options before it lead to that repository.
is_ours() {
    command='' value=''
    for word; do
        shift
        [ -z "$command" ] || continue
        case $value$word in
        -C | -c | --git-dir | --work-tree | --namespace | --config-env) value=next ;;
        -*) case $word in --git-dir=* | --work-tree=*) ;; *) continue ;; esac ;;
        *) if [ -n "$value" ]; then value=''; else command=$word && continue; fi ;;
        esac
        set -- "$@" "$word"
    done
    # The first two make another repository, and a new worktree would be left leading to the copies.
    case $command in init | clone | worktree) return 1 ;; esac
    [ -z "${GIT_COMMON_DIR:-}" ] || return 1
    found=$(GIT_COMMON_DIR=$copies "$git" "$@" rev-parse --absolute-git-dir 2>/dev/null)
    [ "$found" = "$common" ] || [ "${found%/*}" = "$common/worktrees" ]
}

is_ours "$@" || exec "$git" "$@"
export GIT_COMMON_DIR="$copies"
[ "$command" = rev-parse ] || exec "$git" "$@"

# An installer of hooks asks where they are, and may keep the answer.
answer=$("$git" "$@")
status=$?
[ -z "$answer" ] || printf '%s\n' "$answer" | while IFS= read -r line; do
    case $line in "$copies"*) line=$common${line#"$copies"} ;; esac
    printf '%s\n' "$line"
done
exit "$status"
