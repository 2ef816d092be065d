/*
 *   peek [--offline] [--thorough] [--base DIR [--commit ID] [--both]] [NAME...]
 *
 * A line of JSON for each locked package of the project here, or for those named: its identity and its
 * scripts. With --both, the base's packages follow.
 */
#include "managers/peek/peek.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/tree_read.h"

#include <stdio.h>

static bool read_side(const char *dir, struct project *project, struct tree *tree, struct error *err)
{
    project->untrusted = true;
    return project_find(dir, NULL, project, err) &&
           tree_read(project, &(struct tree_options){.mode = TREE_LOCKED}, tree, err);
}

static void print(const struct peek *peek)
{
    const struct identity *identity = &peek->package->identity;
    auto_free char *origin = identity_origin(identity);
    json_t *scripts = json_object();
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (peek->scripts[event])
            json_object_set_new(scripts, tree_event_name(event), json_from_bytes(peek->scripts[event]));
    auto_json json_t *line = json_pack(
        "{ss ss? ss? ss ss? sb sb ss so ss?}", "name", identity->name, "version", identity->version, "alias",
        identity->alias, "origin", origin, "checksum", identity->checksum, "direct", identity->direct, "base",
        peek->of_base, "source", peek_source_name(peek->source), "scripts", scripts, "why", peek->why);
    json_dumpf(line, stdout, 0);
    putchar('\n');
}

static bool answer(const struct peek_request *request, bool both, const struct strv *names, struct error *err)
{
    auto_free struct peek *peeks = NULL;
    size_t count = 0;
    for (int of_base = 0; of_base <= both; of_base++)
        tree_foreach (package, of_base ? request->base.locked : request->work.locked)
            if (tree_is_dependency(package) && (!names->count || strv_has(names, package->identity.name)))
                *MEM_APPEND(peeks, count) = (struct peek){.package = package, .of_base = of_base};
    const bool answered = peek_scripts(request, peeks, count, err);
    for (size_t i = 0; i < count; i++) {
        print(&peeks[i]);
        peek_free(&peeks[i]);
    }
    return answered;
}

static bool run(char **words, struct error *err)
{
    auto_project struct project work = {0}, base = {0};
    auto_tree struct tree work_tree = {0}, base_tree = {0};
    auto_catalog struct catalog catalog = {0};
    auto_strv struct strv names = {0};
    struct peek_request request = {.work = {&work, &work_tree}, .catalog = &catalog};
    const char *base_dir = NULL;
    bool both = false;
    for (; *words; words++) {
        request.offline |= str_equal(*words, "--offline");
        request.thorough |= str_equal(*words, "--thorough");
        both |= str_equal(*words, "--both");
        if (str_equal(*words, "--base"))
            base_dir = *++words;
        else if (str_equal(*words, "--commit"))
            request.commit = *++words;
        else if (!str_starts(*words, "--"))
            strv_add(&names, *words);
    }
    if (base_dir)
        request.base = (struct peek_side){&base, &base_tree};
    return catalog_load(&catalog, getenv("CATALOG"), err) && read_side(".", &work, &work_tree, err) &&
           (!base_dir || read_side(base_dir, &base, &base_tree, err)) &&
           answer(&request, both && base_dir, &names, err);
}

int main(int argc, char **argv)
{
    struct error err;
    (void)argc;
    if (run(argv + 1, &err))
        return 0;
    fprintf(stderr, "%s\n", err.text);
    return (int)err.kind;
}
