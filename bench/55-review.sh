#!/usr/bin/env bash
# `review` of a made-up lockfile in which five packages are bumped and installed, under each manager.
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"

bumped_project() {
    cd "$WORK" && rm -rf project && mkdir project && cd project
    node "$REPO/bench/made-up-lockfile.js" "$1" "$2"
    git init -q && git add . && git -c user.name=bench -c user.email=bench@example.test commit -q -m base
    node "$REPO/bench/made-up-lockfile.js" "$1" "$2" bumped installed
    sync
}

# It exits with 0 only if it has found each package's scripts.
review() { (ulimit -v $((2 << 20)) && /usr/bin/time -o "$WORK/peak" -f %M "$STOCKADE" review HEAD); }

time_review() {
    local times=() _
    for _ in $(seq "${ROUNDS:-5}"); do
        times+=("$(seconds review)")
        grep -q '5 updated' "$WORK/output"
    done
    median "${times[@]}"
}

shopt -s inherit_errexit
for manager in npm pnpm yarn1 yarn4 bun; do
    bumped_project "$manager" 3000
    small=$(time_review)
    row "review, 3,000 packages ($manager)" "$small" 'the bound' 0.3 s '<= 1'
    bumped_project "$manager" 30000
    # Ten times the work, with a fifth more for noise.
    row "review, 30,000 packages ($manager)" "$(time_review)" 'a tenth of that' "$small" s '<= 12'
    row "its largest process ($manager)" $(($(<"$WORK/peak") / 1024)) 'the bound' 256 MiB '<= 1'
done
