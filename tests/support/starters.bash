# The Vite, Next.js and Angular starters, from what scripts/fetch-starters.sh has cached.

# starter_project NAME: makes the working directory that starter, in a repository, with nothing installed.
starter_project() {
    local cache=$REPO/.cache/starters
    [[ -d $cache/$1 ]] || { echo 'the starters are not cached: run scripts/fetch-starters.sh' >&2 && return 1; }
    cp -R "$cache/$1/." .
    [[ ! -d $REPO/tests/real/starters/$1 ]] || cp -R "$REPO/tests/real/starters/$1/." .
    git init -q .
    mkdir -p "$HOME/.npm/_cacache"
    ln -sfn "$cache/npm/_cacache/content-v2" "$HOME/.npm/_cacache/content-v2"
    printf '%s\n' audit=false fund=false update-notifier=false >"$HOME/.npmrc"
    export PATH=$REPO/.cache/node-recent/bin:$PATH CI=true NEXT_TELEMETRY_DISABLED=1
}

# As actions/checkout leaves it.
starter_add_token() {
    git config http.https://github.com/.extraheader 'AUTHORIZATION: basic FAKE-token'
}

# Removes what a build leaves, its caches included.
starter_clean() {
    rm -rf dist .next .angular node_modules/.tmp
}
