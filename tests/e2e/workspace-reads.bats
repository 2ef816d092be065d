# A grant's $workspace/ paths, and $dep/ for a peer.
# shellcheck disable=SC2016,SC2154  # the dollars are anchors, or the scripts' to expand; bats sets stderr
load ../support/common
load ../support/project
load ../support/build

setup() {
    common_setup
}

# reader PATHS FILE...: its script prints what it can read of those files. Its entry has a host, and reads the paths.
reader() {
    project_package tool --postinstall "(cd \"\$INIT_CWD\" && cat ${*:2}; env | grep ^DB_) >seen; true"
    project_package db --workspace packages/db
    project_write
    catalog tool "{\"hosts\": [\"cdn.test\"], \"env\": [\"ENGINE\", \"MIRROR\"], \"paths\": {\"read\": $1}}"
}

seen() {
    xargs <node_modules/tool/seen
}

@test "a path holds in the root and in each workspace, and nowhere else" {
    reader '["$workspace/schema/"]' {.,packages/db,other}/schema/a packages/db/source
    mkdir -p {.,packages/db,other}/schema
    echo root >schema/a && echo workspace >packages/db/schema/a
    echo other >other/schema/a && echo source >packages/db/source
    build 0 --catalog "$CATALOG"
    same "$(seen)" 'root workspace'
    unjailed tool
    same "$(seen)" 'root workspace other source'
}

@test "a dotenv file reads as a copy with no secret, and so do the addresses among the variables" {
    reader '["$workspace/.env"]' .env packages/db/.env
    printf '%s\n' 'DATABASE_URL="postgresql://app:FAKE@db.test/app"' 'export CONNECTION=mysql://FAKE' 'LOCAL_URL=file:FAKE' \
        'ODD_URI=FAKE' 'API_KEY=FAKE' 'HOOK_URL=https://hook.test/FAKE' '# FAKE' 'ENGINE=binary' \
        'MIRROR=https://FAKE@mirror.test' >.env
    echo 'SECOND=redis://FAKE' >"$HOME/settings"
    ln -s "$HOME/settings" packages/db/.env
    export DB_URL=mongodb+srv://FAKE@db.test DB_PASSWORD=FAKE
    build 0 --strict --catalog "$CATALOG"
    same "$(seen)" "DATABASE_URL=postgresql://withheld CONNECTION=mysql://withheld LOCAL_URL=file:withheld ODD_URI=withheld \
ENGINE=binary SECOND=redis://withheld DB_URL=mongodb+srv://withheld"
    contains "$(stockade explain tool --catalog "$CATALOG" 2>&1)" '$workspace/.env (masked)'
    unjailed tool
    same "$(grep -c FAKE node_modules/tool/seen)" 11
}

@test "a dotenv file of odd syntax gives no secret either, and a proxy gets no masked address" {
    reader '["$workspace/.env"]' .env packages/db/.env
    printf '%b' '\xef\xbb\xbfA_URL=FAKE\r\nENGINE="open\r\nKEY=FAKE\r\nB="b"\r\nMIRROR=near\rKEY=FAKE\n' \
        'PEM="\nFAKE_URL=FAKE\n"\n' >.env
    echo C_URL=FAKE | iconv -t UTF-16 >packages/db/.env
    DB_PROXY=socks://proxy.test build 0 --strict --catalog "$CATALOG"
    same "$(seen)" 'A_URL=withheld MIRROR=near'
}

@test "with no dotenv file in the grant, no variable is shown" {
    reader '["$workspace/schema/"]' .env
    echo DATABASE_URL=mysql://FAKE >.env
    DB_URL=mysql://FAKE build 0 --catalog "$CATALOG"
    same "$(seen)" ''
}

@test "the project's own grant of a dotenv file gives the real one" {
    reader '["$workspace/.env"]' .env
    echo API_KEY=FAKE >.env
    stockade allow tool --read .env
    build 0 --strict --catalog "$CATALOG"
    same "$(seen)" API_KEY=FAKE
}

@test "secrets and databases in a granted directory stay closed, also under the name that a link leads to" {
    reader '["$workspace/schema/"]' schema/{a,.env,plain,.npmrc,dev.db,key.pem,local.env,deep/.env.local,link}
    mkdir -p schema/deep
    echo open >schema/a
    for file in schema/{plain,.npmrc,dev.db,key.pem,local.env,deep/.env.local} elsewhere; do
        echo KEY=FAKE >"$file"
    done
    ln -s plain schema/.env
    ln -s ../elsewhere schema/link
    build 0 --catalog "$CATALOG"
    same "$(seen)" open
    unjailed tool
    same "$(grep -c FAKE node_modules/tool/seen)" 8
}

@test "a link is followed to another place in the project, but not to a secret, to the root or out of it" {
    reader '["$workspace/near", "$workspace/secret", "$workspace/all", "$workspace/far"]' near secret all/source far
    echo near >target && echo FAKE >.env && echo FAKE >source && echo FAKE >"$HOME/far"
    ln -s target near && ln -s .env secret && ln -s . all && ln -s "$HOME/far" far
    build 0 --catalog "$CATALOG"
    same "$(seen)" near
    unjailed tool
    same "$(seen)" 'near FAKE FAKE FAKE'
}

@test "a package is opened only if the project depends on it" {
    project_package chosen --file text chosen --needs stranger
    project_package stranger --indirect --file text stranger
    project_package private --file text private
    reader '["$workspace/node_modules/chosen/", "$workspace/node_modules/stranger/"]' node_modules/{chosen,stranger,private}/text
    build 0 --catalog "$CATALOG"
    same "$(seen)" chosen
    unjailed tool
    same "$(seen)" 'chosen stranger private'
}

@test "a script with a host sees the whole manifest only with that path" {
    reader '["$workspace/schema"]' package.json
    build 0 --catalog "$CATALOG"
    lacks "$(seen)" workspaces
    catalog tool '{"hosts": ["cdn.test"], "paths": {"read": ["$workspace/package.json"]}}'
    build 0 --strict --catalog "$CATALOG"
    contains "$(seen)" workspaces
}

@test "the anchor cannot be written, nor stand alone, nor name the policy" {
    reader '["$workspace/"]' a
    build 2 --catalog "$CATALOG"
    contains "$stderr" 'a name must follow $workspace/'
    catalog tool '{"paths": {"write": ["$workspace/out/"]}}'
    build 2 --catalog "$CATALOG"
    contains "$stderr" 'a path in $workspace/ can only be read'
    run -2 stockade allow tool --write '$workspace/out/'
    contains "$output" 'a path in $workspace/ can only be read'
    run -2 stockade allow tool --read '$workspace/stockade.json'
    contains "$output" "no grant reaches Stockade's own files"
    stockade allow tool --read '$workspace/a'
    echo granted >a
    build 0 --strict
    same "$(seen)" granted
}

@test "a peer is written by its name, and never as one of all the dependencies" {
    project_package command
    project_package tool --needs-peer command --postinstall 'echo engine >../command/engine; true'
    project_write
    catalog tool '{"write": {"deps": true}}'
    build 0 --catalog "$CATALOG"
    [[ ! -e node_modules/command/engine ]]
    catalog tool '{"paths": {"write": ["$dep/command/"]}}'
    build 0 --strict --catalog "$CATALOG"
    same "$(<node_modules/command/engine)" engine
}
