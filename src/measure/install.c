#include "measure/install.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/fetch.h"
#include "managers/manager.h"
#include "managers/tree_read.h"
#include "measure/fixture.h"
#include "os/dir.h"
#include "os/interrupt.h"
#include "os/json_file.h"
#include "os/process.h"

#include <string.h>

/*
 * These override the user's settings: the hoisted layout, the whole tree, and no request to an advisory
 * service.
 */
static const char usual_flags[] = "--no-audit --no-fund --no-update-notifier --loglevel=error --no-color "
                                  "--package-lock=true --install-strategy=hoisted --include=optional "
                                  "--include=peer --bin-links=true --engine-strict=false --dry-run=false";

static bool write_manifest(const struct install *install, const struct measure_request *request,
                           const struct testbed *testbed, struct error *err)
{
    auto_json json_t *manifest = json_deep_copy(json_object_get(install->fixture, "manifest"));
    auto_free char *path = path_join(testbed->project, "package.json");
    if (install->without_companions || !json_is_object(json_object_get(manifest, "dependencies")))
        json_object_set_new(manifest, "dependencies", json_object());
    const char *name;
    json_t *spec;
    json_object_foreach (json_object_get(manifest, "dependencies"), name, spec)
        if (str_equal(json_string_value(spec), "{version}"))
            json_string_set(spec, request->version);
    json_object_set_new(json_object_get(manifest, "dependencies"), request->name,
                        json_string(request->version));
    return json_write(path, manifest, JSON_INDENT(2), FILE_UNSYNCED, err);
}

static bool write_project(struct install *install, const struct measure_request *request,
                          const struct testbed *testbed, struct error *err)
{
    auto_free char *lockfile = path_join(testbed->project, "package-lock.json");
    auto_json json_t *pinned = request->lockfile ? json_read(request->lockfile, 0, err) : NULL;
    if (request->lockfile && (!pinned || !json_write(lockfile, pinned, JSON_INDENT(2), FILE_UNSYNCED, err)))
        return false;
    install->fixture = fixture_load(request->name, request->fixture, err);
    return install->fixture &&
           fixture_write(json_object_get(install->fixture, "files"), testbed->project, err) &&
           fixture_write(json_object_get(install->fixture, "home"), testbed->user_dirs.home, err) &&
           write_manifest(install, request, testbed, err) &&
           project_find(testbed->project, "npm", &install->project, err);
}

static bool run_npm(struct install *install, enum tree_mode mode, const char *freshness, struct error *err)
{
    auto_strv struct strv flags = {0};
    strv_split(&flags, usual_flags, ' ');
    strv_add(&flags, freshness);
    if (install->any_platform)
        strv_add(&flags, "--force");
    strv_addf(&flags, "--package-lock-only=%s", mode == TREE_LOCKED ? "true" : "false");
    /* After a first resolution the lockfile is frozen, so what was screened is what gets unpacked. */
    const struct process_relay log = {.take = process_keep, .context = &install->log};
    const struct fetch_request request = {
        .frozen = install->tree.count > 0, .specs = &(struct strv){0}, .flags = &flags, .output = &log};
    struct timespec began;
    buffer_free(&install->log);
    return fetch_run(&install->project, &request, &began, err);
}

/*
 * Tries npm's cache first, so that a warm cache needs no network. The cache may be too old to know the
 * version.
 */
static bool fetch(struct install *install, enum tree_mode mode, struct error *err)
{
    return run_npm(install, mode, "--prefer-offline", err) ||
           (strstr(buffer_text(&install->log), "ETARGET") &&
            run_npm(install, mode, "--prefer-offline=false", err));
}

bool install_fetch(struct install *install, const struct measure_request *request,
                   const struct testbed *testbed, enum tree_mode mode, struct error *err)
{
    if (!install->fixture && !write_project(install, request, testbed, err))
        return false;
    if (!fetch(install, mode, err)) {
        if (install->tree.count || interrupt_pending() || request->fixture ||
            !json_object_get(json_object_get(install->fixture, "manifest"), "dependencies"))
            return false;
        install->without_companions = true;
        if (!write_manifest(install, request, testbed, err) || !fetch(install, mode, err))
            return false;
    }
    tree_free(&install->tree);
    return tree_read(&install->project, &(struct tree_options){.mode = mode}, &install->tree, err);
}

bool install_commit(struct install *install, const struct testbed *testbed, struct error *err)
{
    static const char *const commands[] = {"init -q", "add -A", "commit -q -m Start"};
    auto_free char *path = manager_search_path();
    auto_free char *git = process_find("git", path);
    if (!git)
        return error_input(err, "measuring needs git, and there is none in PATH. Install it");
    auto_strv struct strv env = {0};
    strv_addf(&env, "HOME=%s", testbed->user_dirs.home);
    strv_split(&env,
               "GIT_CONFIG_NOSYSTEM=1 GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=Example "
               "GIT_COMMITTER_NAME=Example EMAIL=example@example.test",
               ' ');
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        auto_strv struct strv argv = {0};
        strv_add(&argv, git);
        strv_split(&argv, "-c init.defaultBranch=main -c maintenance.auto=false -c gc.auto=0", ' ');
        strv_split(&argv, commands[i], ' ');
        const struct process process = {.argv = &argv, .env = &env, .cwd = testbed->project, .quiet = true};
        int status;
        if (!process_run(&process, &status, err))
            return false;
        if (status != 0)
            return error_set(err, "git %s failed with status %d in %s", commands[i], status,
                             testbed->project);
    }
    project_free(&install->project);
    install->project = (struct project){0};
    return project_find(testbed->project, "npm", &install->project, err);
}

bool install_add_log(const struct install *install, struct error *err)
{
    const char *log = buffer_text(&install->log);
    const char *end = strstr(log, "npm error A complete log") ?: log + strlen(log);
    const struct error cause = *err;
    return end > log && error_set(err, "%s\n%.*s", cause.text, (int)(end - log - 1), log);
}

json_t *install_list_packages(const struct install *install)
{
    auto_json json_t *found = json_object();
    auto_strv struct strv labels = {0};
    tree_foreach (package, &install->tree) {
        const struct identity *identity = &package->identity;
        if (!tree_is_dependency(package))
            continue;
        auto_free char *label =
            str_format("%s %s %d", identity->name, identity->version ?: "", identity->kind);
        strv_add(&labels, label);
        json_object_set_new_nocheck(found, label,
                                    json_pack("{so so ss so}", "name", json_from_bytes(identity->name),
                                              "version", json_from_bytes(identity->version), "source",
                                              source_kind_name(identity->kind), "integrity",
                                              json_from_bytes(identity->checksum)));
    }
    strv_sort_unique(&labels);
    json_t *list = json_array();
    strv_foreach (label, &labels)
        json_array_append(list, json_object_get(found, label));
    return list;
}

void install_free(struct install *install)
{
    tree_free(&install->tree);
    project_free(&install->project);
    json_decref(install->fixture);
    buffer_free(&install->log);
}
