#!/usr/bin/env bash
# The GitHub Action's review of a pull request. It comes before the install, when nothing of the change has run.
# A Mac's bash, 3.2, takes an empty array for an unset variable.
set -euo pipefail
mode=${INPUT_REVIEW:-report} token=${INPUT_TOKEN:-}
unset INPUT_TOKEN
if [[ ! $mode =~ ^(report|fail)$ ]]; then
    echo "::error title=Stockade::review must be report, fail or off."
    exit 1
fi
work=$(mktemp -d "$RUNNER_TEMP/stockade.XXXXXX")

git() {
    command git -c core.hooksPath=/dev/null -c core.fsmonitor=false -c gc.auto=0 -c maintenance.auto=false "$@"
}

# A checkout may have dropped its credentials.
fetch() {
    local words=(fetch --quiet --no-tags --no-recurse-submodules --no-write-fetch-head)
    [[ $(git rev-parse --is-shallow-repository) != true ]] || words+=(--depth=1)
    export GIT_TERMINAL_PROMPT=0
    git "${words[@]}" origin "$1" && return
    [[ -n $token ]] && GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=http.${GITHUB_SERVER_URL:-https://github.com}/.extraheader \
        GIT_CONFIG_VALUE_0="Authorization: basic $(printf x-access-token:%s "$token" | base64 | tr -d '\n')" \
        git "${words[@]}" origin "$1"
}

# The usual checkout is a merge into the base branch, which may have moved on since the event's base.
find_base() {
    local base=$BASE_SHA parent parents=()
    while read -r parent; do parents+=("$parent"); done < <(git cat-file commit HEAD | sed -n '/^$/q; s/^parent //p')
    [[ ${#parents[@]} != 2 || ${parents[1]} != "${HEAD_SHA:-}" ]] || base=${parents[0]}
    git cat-file -e "$base^{commit}" 2>/dev/null || fetch "$base" >&2 || true
    git merge-base "$base" HEAD 2>/dev/null || echo "$base"
}

arguments=()
read -d '' -ra arguments <<<"${INPUT_ARGUMENTS:-}" || true
catalog=()
for ((i = 0; i < ${#arguments[@]}; i++)); do
    [[ ${arguments[i]} != -- ]] || break
    [[ ${arguments[i]} != --catalog ]] || catalog=("${arguments[@]:i:2}")
    [[ ${arguments[i]} != --catalog=* ]] || catalog=("${arguments[i]}")
done

# The runner takes no line of a package's for a command.
pause=$(od -An -N16 -tx8 /dev/urandom | tr -d ' ')
status=0
echo "::stop-commands::$pause"
{ stockade review --markdown ${catalog[@]+"${catalog[@]}"} -- "$(find_base)" >"$work/review.md"; } 2>&1 || status=$?
cat "$work/review.md"
printf '\n::%s::\n' "$pause"

case $status in
0) gained=false ;;
1) gained=true message='This change gains something. See the review in the summary.' ;;
*)
    gained=unknown message='The change could not be reviewed. The log says why.'
    echo "### Stockade review: $message" >"$work/review.md"
    ;;
esac
printf '%s\n\n' "$(<"$work/review.md")" >>"$GITHUB_STEP_SUMMARY"
printf '%s\n' "gained=$gained" "review=$work/review.md" >>"$GITHUB_OUTPUT"
if [[ $gained != false && $mode == fail ]]; then
    echo "::error title=Stockade review::$message"
    exit 1
elif [[ $gained != false ]]; then
    echo "::warning title=Stockade review::$message"
fi
