#!/usr/bin/env bash
# The GitHub Action's work: installs, annotates denials, writes the job summary and exports the evidence.
# A Mac's bash, 3.2, takes an empty array for an unset variable.
set -euo pipefail
here=$(dirname "$0")
work=$(mktemp -d "$RUNNER_TEMP/stockade.XXXXXX")
read -d '' -ra arguments <<<"${INPUT_ARGUMENTS:-}" || true

# In a state directory of the job's own, which no grant reaches, and out of the project's scripts' environment.
export XDG_STATE_HOME=$work/state
trap 'rm -rf "$XDG_STATE_HOME"' EXIT
mkdir -p "$XDG_STATE_HOME/stockade"
[[ -z ${INPUT_SIGNING_KEY:-} ]] || (umask 077 && echo "$INPUT_SIGNING_KEY" >"$XDG_STATE_HOME/stockade/key")
unset INPUT_SIGNING_KEY
key=$(stockade key)

# A Mac's jail does not see every denial, so none can fail the step there.
flags=(--frozen --strict)
if [[ $(uname -s) == Darwin ]]; then
    flags=(--frozen)
    echo '::warning title=Stockade::Scripts are confined, but on macOS a denial does not fail the step, and may go unreported.'
fi

# The runner takes no line of the package manager's output for a command.
pause=$(od -An -N16 -tx8 /dev/urandom | tr -d ' ')
status=0
echo "::stop-commands::$pause"
{ stockade install "${flags[@]}" --json ${arguments[@]+"${arguments[@]}"} >"$work/result.json"; } 2>&1 || status=$?
printf '\n::%s::\n' "$pause"

report_failure() {
    echo "::error title=Stockade::$1"
    printf '%s\n\n' "**Stockade: $1**" >>"$GITHUB_STEP_SUMMARY"
}

# An install whose fetch fails prints no result, and has a run all the same.
runs=()
while read -r id; do runs+=("$id"); done < <(stockade runs list --json | jq -r '.runs[].id')
manifest=''
if ((${#runs[@]})); then
    manifest=$(stockade runs export "${runs[@]}" --out "$work/evidence" --json | jq -r .manifest)
    printf '%s\n' "bundle=$work/evidence" "manifest=$manifest" "public-key=$key" >>"$GITHUB_OUTPUT"
fi

if [[ ! -s $work/result.json ]]; then
    report_failure "The install stopped before any script ran, with status $status."
    exit "$status"
fi
jq -r -L "$here" 'include "report"; annotations' "$work/result.json"
((status == 0)) || report_failure "The install failed, with status $status."

jq -r -L "$here" --arg manifest "$manifest" --arg key "$key" 'include "report"; summary($manifest; $key)' \
    "$work/result.json" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
