# What the report says of real packages.
# shellcheck disable=SC2154  # bats sets stderr
load ../support/common
load ../support/real

setup() {
    common_setup
}

@test "postinstall-postinstall is skipped, or with no entry gets deny and no grant, and the project's script runs" {
    real_project reruns
    npm ci --dangerously-allow-all-scripts
    same "$(sort -u ran)" "$(git rev-parse HEAD)"
    rm -r ran node_modules
    stockade install --frozen --strict
    same "$(<ran)" "$(git rev-parse HEAD)"
    rm -r ran node_modules
    echo '{"packages": {}}' >"$HOME/empty.json"
    run -1 --separate-stderr stockade install --frozen --catalog "$HOME/empty.json"
    contains "$stderr" "It runs the project's own \"postinstall\" script"
    lacks "$stderr" 'stockade allow'
    eval "$(sed -n 's/.*The safer answer is to go without its scripts: //p' <<<"$stderr")"
    stockade install --frozen --strict
    same "$(<ran)" "$(git rev-parse HEAD)"
}
