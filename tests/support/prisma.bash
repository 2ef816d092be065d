# Real Prisma, with stand-ins for its native engines. Load common, real, registry, managers and shims first.
# shellcheck disable=SC2154  # bats sets output

PRISMA_SECRET=FAKE-secret-password

# prisma_project PROJECT MANAGER: the dependencies of that real project, from the registry.
prisma_project() {
    real_publish_all "$1"
    # Yarn 1 resolves what is for another system too, which was not downloaded.
    registry_package fsevents@2.3.3 --manifest '{"os": ["darwin"]}'
    manager_project "$2"
    merge "$(jq '{dependencies}' "$REPO/tests/real/projects/$1/package.json")"
}

# prisma_files DIR [GENERATOR-LINE...]: a schema, a migration and a .env.
prisma_files() {
    mkdir -p "$1/prisma/migrations/first"
    echo 'select 1;' >"$1/prisma/migrations/first/migration.sql"
    (($# > 1)) || set -- "$1" 'provider = "prisma-client-js"'
    printf '%s\n' 'generator client {' "${@:2}" '}' \
        'datasource db {' 'provider = "postgresql"' 'url = env("DATABASE_URL")' '}' \
        'model Author {' 'id Int @id' '}' >"$1/prisma/schema.prisma"
    echo "DATABASE_URL=postgresql://app:$PRISMA_SECRET@db.test/app" >"$1/.env"
}

# prisma_config DIR: as `prisma init` writes it. It throws if the address is not set.
prisma_config() {
    printf '%s\n' "import 'dotenv/config'" "import { defineConfig, env } from 'prisma/config'" \
        "export default defineConfig({ schema: 'prisma/schema.prisma', datasource: { url: env('DATABASE_URL') } })" \
        >"$1/prisma.config.ts"
}

# The names in the project, and the hashes of each generated client.
prisma_clients() {
    find "$PROJECT" -mindepth 1 -name node_modules -prune -o -name .yarn -prune -o -print | sort
    find "$PROJECT" -type f \( -path '*/.prisma/*' -o -path '*/generated/*' \) -exec sha256sum {} + | sort -k 2
}

# prisma_as_plain: installs from here with the plain manager, and from nothing again through the shims and strictly.
# Both must leave the same client, with the schema's model in it.
prisma_as_plain() {
    local plain
    "$PM" install
    plain=$(prisma_clients)
    contains "$(sed -n 's/^[0-9a-f]*  //p' <<<"$plain" | xargs -d '\n' grep -ho AuthorScalarFieldEnum)" Author
    find "$PROJECT" \( -name node_modules -o -name generated -o -name install-state.gz \) -prune -exec rm -r {} +
    rm -rf "$HOME/.cache/prisma"
    shims_use
    STOCKADE_FLAGS=$(by_proxy || echo --strict) run -0 "$PM" install
    lacks "$output" 'was denied'
    diff <(echo "$plain") <(prisma_clients)
    [[ ! -e $PROJECT/stockade.json ]]
}
