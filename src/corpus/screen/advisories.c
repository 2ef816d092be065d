#include "corpus/screen/advisories.h"

#include "base/mem.h"
#include "base/str.h"
#include "corpus/screen/osv.h"
#include "egress/client.h"

#include <poll.h>
#include <string.h>

enum {
    MOST_QUERIES = 1000, /* in one request: the service's own limit */
    MOST_PAGES = 100,
    MOST_TRIES = 3,
    PAUSE_MS = 500,
    REQUEST_SECONDS = 60,
    MOST_ANSWER_BYTES = 64 << 20,
};

bool advisories_open(struct advisories *advisories, const char *dump, struct error *err)
{
    if (dump) {
        advisories->dump = osv_dump_read(dump, err);
        return advisories->dump != NULL;
    }
    const char *base = getenv("STOCKADE_OSV_URL");
    if (!base || !*base)
        base = "https://api.osv.dev";
    advisories->url = str_format("%.*s/v1/querybatch", (int)(strlen(base) - str_ends(base, "/")), base);
    return true;
}

void advisories_free(struct advisories *advisories)
{
    free(advisories->url);
    json_decref(advisories->dump);
    *advisories = (struct advisories){0};
}

static json_t *post(const char *url, json_t *queries, struct error *err)
{
    auto_json json_t *question = json_pack("{sO}", "queries", queries);
    auto_free char *text = mem_check(json_dumps(question, JSON_COMPACT));
    const struct client_request request = {
        .url = url, .json = text, .seconds = REQUEST_SECONDS, .most_bytes = MOST_ANSWER_BYTES};
    for (int tries = 1;; tries++) {
        auto_buffer struct buffer body = {0};
        long status;
        if (!client_send(&request, &status, &body, err))
            return NULL;
        if (status == 200)
            return json_parse("its answer", buffer_text(&body), body.length, 0, err);
        error_set(err, "it answered with status %ld", status);
        if (tries == MOST_TRIES || (status != 429 && status < 500))
            return NULL;
        poll(NULL, 0, PAUSE_MS * tries);
    }
}

static bool ask_batch(const char *url, json_t *first, json_t *found, struct error *err)
{
    auto_json json_t *queries = json_incref(first);
    for (int pages = 0; json_array_size(queries); pages++) {
        if (pages == MOST_PAGES)
            return error_set(err, "its answer has more than %d pages", MOST_PAGES);
        auto_json json_t *answer = post(url, queries, err);
        json_t *further = answer ? osv_take_answer(queries, answer, found, err) : NULL;
        if (!further)
            return false;
        json_decref(queries);
        queries = further;
    }
    return true;
}

json_t *advisories_find(const struct advisories *advisories, const json_t *packages, struct error *err)
{
    auto_json json_t *found = json_object(), *batch = json_array();
    size_t index;
    const json_t *package;
    json_array_foreach (packages, index, package) {
        const char *name = json_text(package, "name"), *version = json_text(package, "version");
        if (!name) {
            error_refuse(err, "a package of the tree has no name, so it cannot be screened");
            return NULL;
        }
        if (advisories->dump) {
            osv_dump_find(advisories->dump, name, version, found);
            continue;
        }
        json_array_append_new(batch, osv_query(name, version));
        if (json_array_size(batch) < MOST_QUERIES && index + 1 < json_array_size(packages))
            continue;
        if (!ask_batch(advisories->url, batch, found, err)) {
            error_prefix(err,
                         "nothing runs unscreened, and OSV cannot be asked (a dump would do: --osv-dump)");
            error_as(err, ERROR_REFUSED);
            return NULL;
        }
        json_array_clear(batch);
    }
    return TAKE(found);
}

json_t *advisories_ids(const json_t *found)
{
    auto_json json_t *copy = json_deep_copy(found);
    auto_strv struct strv ids = {0};
    const char *spec;
    json_t *list;
    json_object_foreach (copy, spec, list)
        json_to_strv(list, &ids);
    strv_sort_unique(&ids);
    return json_from_strv(&ids);
}
