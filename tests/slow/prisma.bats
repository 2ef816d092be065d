# Real Prisma in the layouts that projects have, with the built-in catalog and no stockade.json.
load ../support/common
load ../support/real
load ../support/registry
load ../support/managers
load ../support/shims
load ../support/origin
load ../support/prisma

setup_file() {
    origin_stand_ins
    export NODE_EXTRA_CA_CERTS=$ORIGIN/ca.pem
}

teardown_file() {
    origin_stop
}

setup() {
    common_setup
    registry_start
    registry_use
}

teardown() {
    registry_stop
}

# generates PROJECT MANAGER
generates() {
    prisma_project "$1" "$2"
    prisma_files .
    [[ $1 == prisma5 ]] || prisma_config .
    prisma_as_plain
}

# in_workspace PROJECT MANAGER: only the workspace db depends on Prisma.
in_workspace() {
    prisma_project "$1" "$2"
    package_make packages/db db --manifest "$(jq '{dependencies}' package.json)"
    merge '{"dependencies": null, "workspaces": ["packages/*"]}'
    sed -i '/"dependencies": null/d' package.json
    [[ $PM != pnpm ]] || echo 'packages: [packages/*]' >>pnpm-workspace.yaml
    prisma_files packages/db
}

# own_script_generates MANAGER: Prisma 7's client has no script.
own_script_generates() {
    prisma_project prisma7 "$1"
    prisma_files . 'provider = "prisma-client"' 'output = "../src/generated/prisma"'
    sed -i '/^url = /d' prisma/schema.prisma
    prisma_config .
    merge '{"scripts": {"postinstall": "prisma generate"}}'
    prisma_as_plain
}

@test "Prisma 5 generates under npm" { generates prisma5 npm-11; }
@test "Prisma 5 generates under pnpm" { generates prisma5 pnpm-10; }
@test "Prisma 5 generates under Yarn 1" { generates prisma5 yarn-1; }
@test "Prisma 5 generates under Yarn 4" { generates prisma5 yarn-4; }
@test "Prisma 6 generates under npm" { generates prisma6 npm-11; }
@test "Prisma 6 generates under pnpm" { generates prisma6 pnpm-12; }
@test "Prisma 6 generates under Yarn 1" { generates prisma6 yarn-1; }
@test "Prisma 6 generates under Yarn 4" { generates prisma6 yarn-4; }
@test "Prisma 7 generates from the project's script under npm" { own_script_generates npm-11; }
@test "Prisma 7 generates from the project's script under pnpm" { own_script_generates pnpm-10; }
@test "Prisma 7 generates from the project's script under Yarn 4" { own_script_generates yarn-4; }

@test "Prisma 6 generates where prisma init puts the client, with the address in a variable" {
    prisma_project prisma6 npm-11
    prisma_files . 'provider = "prisma-client"' 'output = "../src/generated/prisma"'
    prisma_config .
    echo '{}' >tsconfig.json
    export "$(<.env)"
    rm .env
    prisma_as_plain
}

@test "Prisma 6 generates from its own script and then from the project's" {
    prisma_project prisma6 pnpm-10
    prisma_files .
    merge '{"scripts": {"postinstall": "prisma generate"}}'
    prisma_as_plain
}

@test "Prisma 6 generates from the workspace in which the install is typed" {
    in_workspace prisma6 npm-11
    prisma_config packages/db
    cd packages/db
    prisma_as_plain
}

@test "Prisma 6 generates from the workspace that the root's manifest names, whose .env is a link" {
    in_workspace prisma6 npm-11
    merge '{"prisma": {"schema": "packages/db/prisma/schema.prisma"}}'
    mv packages/db/.env .
    ln -s ../../../.env packages/db/prisma/.env
    prisma_as_plain
}

@test "Prisma 6 leaves its placeholder, with no denial, where the root has no schema" {
    in_workspace prisma6 npm-11
    cp packages/db/.env .
    stockade install --strict --pm npm
    grep -q 'did not initialize yet' node_modules/.prisma/client/index.js
}

@test "Prisma 5 has Yarn 1 search the workspaces, which takes the one line that the report prints" {
    in_workspace prisma5 yarn-1
    run -4 stockade install --strict --pm yarn
    contains "$output" $'stockade allow @prisma/client --read .\n'
    stockade allow @prisma/client --read .
    stockade install --strict
    grep -q AuthorScalarFieldEnum node_modules/.prisma/client/index.js
}

@test "Prisma 6 generates in a monorepo of Yarn 1" {
    in_workspace prisma6 yarn-1
    merge '{"prisma": {"schema": "packages/db/prisma/schema.prisma"}}'
    prisma_as_plain
}

@test "Prisma 5 fetches an engine for another system" {
    prisma_project prisma5 bun-1
    prisma_files . 'provider = "prisma-client-js"' 'binaryTargets = ["native", "linux-musl"]'
    prisma_as_plain
    [[ -s node_modules/.prisma/client/libquery_engine-linux-musl.so.node ]]
}

@test "a client in a place of the project's own takes the one line that the report prints" {
    prisma_project prisma5 npm-11
    prisma_files . 'provider = "prisma-client-js"' 'output = "../client"'
    run -4 stockade install --strict --pm npm
    contains "$output" $'stockade allow @prisma/client --write client/\n'
    stockade allow @prisma/client --write client/
    stockade install --strict
    same "$(node -p 'require("./client").Prisma.ModelName.Author')" Author
}
