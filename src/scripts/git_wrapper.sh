#!/bin/sh
# git, in a jail that keeps the repository's config closed, at which git would stop. In that one repository its common
# directory is then one of links to the real entries, with a copy of the config. It guards nothing.
# git_copies.c sets $_sg_git and $_sg_common after the first line. The prefix keeps each name from those of the environment.
: "${_sg_git:?}" "${_sg_common:?}"
_sg_copies=${0%/bin/git}/copies

# Sets $_sg_command, and succeeds if the options before it lead to that repository.
is_ours() {
    _sg_command='' _sg_value=''
    for _sg_word; do
        shift
        [ -z "$_sg_command" ] || continue
        case $_sg_value$_sg_word in
        -C | -c | --git-dir | --work-tree | --namespace | --config-env) _sg_value=next ;;
        -*) case $_sg_word in --git-dir=* | --work-tree=*) ;; *) continue ;; esac ;;
        *) if [ -n "$_sg_value" ]; then _sg_value=''; else _sg_command=$_sg_word && continue; fi ;;
        esac
        set -- "$@" "$_sg_word"
    done
    # The first two make another repository, and a new worktree would be left leading to the copies.
    case $_sg_command in init | clone | worktree) return 1 ;; esac
    [ -z "${GIT_COMMON_DIR:-}" ] || return 1
    _sg_found=$(GIT_COMMON_DIR=$_sg_copies "$_sg_git" "$@" rev-parse --absolute-git-dir 2>/dev/null)
    [ "$_sg_found" = "$_sg_common" ] || [ "${_sg_found%/*}" = "$_sg_common/worktrees" ]
}

is_ours "$@" || exec "$_sg_git" "$@"
export GIT_COMMON_DIR="$_sg_copies"
[ "$_sg_command" = rev-parse ] || exec "$_sg_git" "$@"

# An installer of hooks asks where they are, and may keep the answer.
_sg_answer=$("$_sg_git" "$@")
_sg_status=$?
[ -z "$_sg_answer" ] || printf '%s\n' "$_sg_answer" | while IFS= read -r _sg_line; do
    case $_sg_line in "$_sg_copies"*) _sg_line=$_sg_common${_sg_line#"$_sg_copies"} ;; esac
    printf '%s\n' "$_sg_line"
done
exit "$_sg_status"
