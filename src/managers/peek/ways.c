#include "managers/peek/ways.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/yarn/yarn.h"

#include <string.h>

json_t *peek_batch_manifest(const struct peek_batch *batch)
{
    json_t *specs = json_object();
    for (size_t i = 0; i < batch->count; i++)
        json_object_set_new(specs, batch->entries[i]->alias, json_string(batch->entries[i]->spec));
    return json_pack("{so}", peek_batch_group(batch), specs);
}

/* Takes the value. JSON is YAML too. */
static char *text_of(json_t *value)
{
    auto_json json_t *owned = value;
    return mem_check(json_dumps(owned, JSON_INDENT(2)));
}

static char *write_for_npm(const struct peek_batch *batch)
{
    json_t *packages = json_pack("{so}", "", peek_batch_manifest(batch));
    for (size_t i = 0; i < batch->count; i++) {
        const struct peek_entry *entry = batch->entries[i];
        auto_free char *location = str_format("node_modules/%s", entry->alias);
        json_object_set_new(packages, location,
                            json_pack("{ss ss ss* ss* sb}", "name", entry->name, "version", entry->version,
                                      "resolved", entry->address, "integrity", entry->digest, "optional",
                                      batch->optional));
    }
    return text_of(json_pack("{si so}", "lockfileVersion", 3, "packages", packages));
}

static char *write_for_pnpm(const struct peek_batch *batch)
{
    json_t *asked = json_object(), *packages = json_object(), *snapshots = json_object();
    for (size_t i = 0; i < batch->count; i++) {
        const struct peek_entry *entry = batch->entries[i];
        json_object_set_new(asked, entry->alias,
                            json_pack("{ss ss}", "specifier", entry->spec, "version", entry->locator));
        json_object_set_new(packages, entry->locator,
                            json_pack("{s{ss* ss*} ss*}", "resolution", "integrity", entry->digest, "tarball",
                                      entry->address, "version",
                                      entry->from_registry ? NULL : entry->version));
        json_object_set_new(snapshots, entry->locator, json_pack("{sb}", "optional", batch->optional));
    }
    return text_of(json_pack("{ss s{s{so}} so so}", "lockfileVersion", "9.0", "importers", ".",
                             peek_batch_group(batch), asked, "packages", packages, "snapshots", snapshots));
}

/* No string of an entry has a quote or a backslash. */
static char *write_for_yarn1(const struct peek_batch *batch)
{
    struct buffer text = {0};
    buffer_adds(&text, "# yarn lockfile v1\n");
    for (size_t i = 0; i < batch->count; i++) {
        const struct peek_entry *entry = batch->entries[i];
        buffer_addf(&text, "\n\"%s@%s\":\n  version \"%s\"\n  resolved \"%s\"\n", entry->alias, entry->spec,
                    entry->version, entry->address);
        if (entry->digest)
            buffer_addf(&text, "  integrity \"%s\"\n", entry->digest);
    }
    return buffer_take(&text);
}

static char *yarn4_resolution(const struct peek_entry *entry)
{
    struct buffer text = {0};
    if (!entry->from_registry)
        return str_copy(entry->locator);
    buffer_addf(&text, "%s@npm:%s%s", entry->name, entry->version, entry->address ? "::__archiveUrl=" : "");
    for (const char *at = entry->address ?: ""; *at; at++)
        buffer_addf(&text, strchr("%&+/:=?@#;,$", *at) ? "%%%02X" : "%c", *at);
    return buffer_take(&text);
}

/* Yarn resolves a lockfile of an older version anew. Yarn 3's checksums lack its cache's key, which is 8. */
static char *write_for_yarn4(const struct peek_batch *batch)
{
    json_t *lock = json_pack("{s{si si}}", "__metadata", "version", 999, "cacheKey", 8);
    for (size_t i = 0; i < batch->count; i++) {
        const struct peek_entry *entry = batch->entries[i];
        auto_free char *descriptor = str_format("%s@%s", entry->alias, entry->spec),
                       *resolution = yarn4_resolution(entry);
        json_object_set_new(lock, descriptor,
                            json_pack("{ss ss ss* ss ss}", "version", entry->version, "resolution",
                                      resolution, "checksum", str_after(entry->digest ?: "", "yarn-"),
                                      "languageName", "node", "linkType", "hard"));
    }
    return text_of(lock);
}

static char *write_for_bun(const struct peek_batch *batch)
{
    json_t *packages = json_object();
    for (size_t i = 0; i < batch->count; i++) {
        const struct peek_entry *entry = batch->entries[i];
        const char *file = str_after(entry->address ?: "", "file:");
        auto_free char *locator = file ? str_format("%s@./%s", entry->name, file) : str_copy(entry->locator);
        json_object_set_new(packages, entry->alias,
                            entry->from_registry
                                ? json_pack("[ss{}s]", locator, entry->address ?: "", entry->digest ?: "")
                                : json_pack("[s{}s*]", locator, entry->digest));
    }
    return text_of(json_pack("{si s{so} so}", "lockfileVersion", 1, "workspaces", "",
                             peek_batch_manifest(batch), "packages", packages));
}

/* The flags and variables undo what the user's own settings could do to a scratch project. */
static const struct peek_way ways[] = {
    {&npm_manager, "package-lock.json", write_for_npm, .frozen = true,
     .flags = {"--no-audit", "--no-fund", "--no-update-notifier", "--no-bin-links", "--include=optional",
               "--install-strategy=hoisted", "--prefer-offline", "--fetch-retries=0",
               "--fetch-timeout=20000"},
     .environment = {"npm_config_allow_remote=all", "npm_config_allow_file=all"}},
    {&pnpm_manager, "pnpm-lock.yaml", write_for_pnpm, .frozen = true,
     .flags = {"--config.node-linker=isolated", "--config.ignore-pnpmfile=true", "--config.optional=true",
               "--config.minimum-release-age=0", "--config.trust-lockfile=true",
               "--config.update-notifier=false", "--config.fetch-retries=0", "--config.fetch-timeout=20000"}},
    {&yarn1_manager, "yarn.lock", write_for_yarn1, .frozen = true,
     .flags = {"--non-interactive", "--ignore-engines", "--ignore-platform", "--no-bin-links",
               "--network-timeout=10000"},
     .environment = {"YARN_YARN_OFFLINE_MIRROR=false", "YARN_DISABLE_SELF_UPDATE_CHECK=true"},
     .cache_variable = "YARN_CACHE_FOLDER", .needs_address = true},
    {&yarn4_manager, "yarn.lock", write_for_yarn4,
     .environment = {"YARN_NODE_LINKER=node-modules", "YARN_ENABLE_IMMUTABLE_INSTALLS=false",
                     "YARN_CHECKSUM_BEHAVIOR=throw", "YARN_ENABLE_TELEMETRY=false", "YARN_HTTP_RETRY=0",
                     "YARN_HTTP_TIMEOUT=20000", "GITHUB_ACTIONS="},
     .rewrites_digest = true, .resolves_files = true},
    {&bun_manager, "bun.lock", write_for_bun, .frozen = true, .flags = {"--linker=hoisted"},
     .environment = {"BUN_CONFIG_HTTP_RETRY_COUNT=0", "BUN_CONFIG_HTTP_IDLE_TIMEOUT=20"},
     .cache_variable = "BUN_INSTALL_CACHE_DIR"},
};

const struct peek_way *peek_way_of(const struct manager *manager)
{
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (ways[i].manager == manager)
            return &ways[i];
    abort();
}
