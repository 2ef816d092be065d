#!/usr/bin/env bash
# `npm run build` of three starters under `stockade exec`, beside the same with no jail, as an ordinary user.
# STARTERS names fewer.
ORDINARY=yes
# shellcheck source=rows.bash
source "$(dirname "$0")/rows.bash"
# shellcheck source=../tests/support/starters.bash
source "$REPO/tests/support/starters.bash"

# build WAY: prints the seconds of a build from nothing. WAY is "plain", a tier, or a tier and "+token".
build() {
    local jail=("$STOCKADE" exec --tier "${1%+*}" --)
    [[ $1 != plain ]] || jail=()
    starter_clean
    cp ../config .git/config
    [[ $1 != *+token ]] || starter_add_token
    sync
    seconds "${jail[@]}" npm run build
}

# Builds vary by more than the target allows, and only ever upwards.
fastest() {
    printf '%s\n' "$@" | sort -g | sed -n 1p
}

declare -A rounds=([vite]=20 [next]=5 [angular]=8)
ways=(plain)
for tier in $TIERS; do ways+=("$tier" "$tier+token"); done

for starter in ${STARTERS:-vite next angular}; do
    mkdir -p "$HOME/code/$starter"
    cd "$HOME/code/$starter"
    starter_project "$starter"
    cp .git/config ..
    seconds "$STOCKADE" install >/dev/null
    build plain >/dev/null

    # Each round starts one way later, so that no way always follows the same one.
    declare -A times=()
    for round in $(seq "${ROUNDS:-${rounds[$starter]}}"); do
        for place in "${!ways[@]}"; do
            way=${ways[(round + place) % ${#ways[@]}]}
            times[$way]+=" $(build "$way")"
        done
    done
    for way in "${ways[@]:1}"; do
        # shellcheck disable=SC2086  # the times are words
        row "exec, $starter build (${way/+/, })" "$(fastest ${times[$way]})" 'no jail' "$(fastest ${times[plain]})" s '<= 1.05'
    done
    cd "$WORK"
    rm -rf "$HOME/code"
done
