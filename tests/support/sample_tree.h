/* Projects in the working directory, for the tests of the readers. In every text, ' stands for ". */
#pragma once

#include "support/unit.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/tree_read.h"
#include "os/dir.h"
#include "tree/tree.h"

#include <string.h>

struct sample {
    struct project project;
    struct tree tree;
    struct error err;
};

#define auto_sample AUTO(sample_free)

static inline void sample_free(struct sample *sample)
{
    tree_free(&sample->tree);
    project_free(&sample->project);
}

static inline void put(const char *path, const char *text)
{
    auto_free char *quoted = str_format("%s", text);
    for (char *at = quoted; (at = strchr(at, '\''));)
        *at = '"';
    unit_write(path, quoted);
}

/* A package with an install script. `more` is "" or members that start with a comma. */
static inline void put_package(const char *location, const char *name, const char *version, const char *more)
{
    auto_free char *path = path_join(location, "package.json");
    auto_free char *text =
        str_format("{'name':'%s','version':'%s','scripts':{'install':'go'}%s}", name, version, more);
    put(path, text);
}

static inline void put_link(const char *path, const char *target)
{
    struct error err;
    auto_free char *parent = path_parent(path);
    assert_true(dir_make_all(parent, 0777, &err));
    assert_int_equal(symlink(target, path), 0);
}

/* Reads the project anew. */
static inline bool sample_try(struct sample *sample, enum tree_mode mode)
{
    sample_free(sample);
    return project_find(".", NULL, &sample->project, &sample->err) &&
           tree_read(&sample->project, &(struct tree_options){.mode = mode}, &sample->tree, &sample->err);
}

static inline void sample_read(struct sample *sample, enum tree_mode mode)
{
    if (!sample_try(sample, mode))
        fail_msg("%s", sample->err.text);
}

static inline struct tree_package *sample_at(const struct sample *sample, const char *location)
{
    struct tree_package *package = tree_find(&sample->tree, location);
    if (!package)
        fail_msg("no package at %s", location);
    return mem_check(package);
}

/* `expected` is "LABEL ORIGIN". */
static inline void sample_is(const struct sample *sample, const char *location, const char *expected)
{
    const struct identity *identity = &sample_at(sample, location)->identity;
    auto_free char *label = identity_label(identity);
    auto_free char *origin = identity_origin(identity);
    auto_free char *actual = str_format("%s %s", label, origin);
    assert_string_equal(actual, expected);
}

static inline void sample_doubts(const struct sample *sample, const char *location, const char *part)
{
    const struct tree_package *package = sample_at(sample, location);
    assert_int_equal(package->identity.kind, SOURCE_UNKNOWN);
    unit_assert_contains(package->doubt ? package->doubt : "", part);
}

static inline void assert_bad_input(const char *part)
{
    auto_sample struct sample sample = {0};
    assert_false(sample_try(&sample, TREE_ON_DISK));
    assert_int_equal(sample.err.kind, ERROR_INPUT);
    unit_assert_contains(sample.err.text, part);
}
