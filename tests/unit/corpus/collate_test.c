/* Properties of collation, over seeded random records. They are stated with states and sets, not its own
 * code. */
#include "support/unit.h"

#include "base/mem.h"
#include "base/str.h"
#include "corpus/catalog/collate.h"
#include "policy/catalog.h"
#include "policy/state.h"

enum {
    ROUNDS = 400,
    MOST_RECORDS = 9,
    RELEASES = 6,
};

/* The releases come first, from the oldest. */
static const char *const versions[] = {"0.9.0",       "1.0.0",    "1.9.0",      "1.10.0",
                                       "2.0.0",       "10.0.0",   "2.0.0-rc.1", "2.0.0-rc.2",
                                       "2.0.0-alpha", "11.0.0-0", "1.0.0-x"};
static const char *const platforms[GRANT_OS_COUNT] = {"linux-x64", "darwin-arm64", "win32-x64"};
static const char *const hosts[] = {"a.example", "b.example"};

static unsigned draw(unsigned *seed, size_t bound)
{
    return (unsigned)((size_t)rand_r(seed) % bound);
}

static json_t *random_record(unsigned *seed, size_t version_count)
{
    struct state states[STATE_COUNT];
    state_list(states);
    auto_grant struct grant grant = state_grant(&states[draw(seed, draw(seed, 2) ? STATE_COUNT : 5)]);
    if (grant.network && draw(seed, 2))
        strv_add(&grant.hosts, hosts[draw(seed, COUNT_OF(hosts))]);
    if (!draw(seed, 5))
        strv_add(&grant.home_caches, ".cache/p");
    return json_pack("{ss ss ss so s{ss}}", "pkg", "p", "version", versions[draw(seed, version_count)],
                     "verdict", draw(seed, 8) ? "MINIMUM" : "NO-STATE-PASSED", "grant", grant_to_json(&grant),
                     "provenance", "platform", platforms[draw(seed, GRANT_OS_COUNT)]);
}

/* Those of an odd seed are as nub writes them, so hooks are inferred for them. */
static struct results random_results(unsigned seed, size_t version_count)
{
    const bool own = seed % 2 == 0;
    struct results results = {.items = mem_alloc(MOST_RECORDS, sizeof *results.items),
                              .count = 1 + draw(&seed, MOST_RECORDS)};
    for (size_t i = 0; i < results.count; i++) {
        json_t *record = random_record(&seed, version_count);
        if (own)
            json_object_set_new(record, "recordVersion", json_integer(RECORD_VERSION));
        result_of_record(record, "made-up", &results.items[i]);
        assert_null(results.items[i].fault);
    }
    return results;
}

static const json_t *grant_for(const json_t *catalog, const char *version, const char **band)
{
    return catalog_band(json_object_get(json_object_get(catalog, "packages"), "p"), version, band);
}

static bool covers(const json_t *value, enum grant_os os, const struct grant *need)
{
    auto_grant struct grant given = {0};
    grant_resolve(value, os, &given);
    const struct state wide = state_of_grant(&given), narrow = state_of_grant(need);
    bool all = state_covers(&wide, &narrow) && (!grant_has_any_host(need) || grant_has_any_host(&given));
    strv_foreach (host, &need->hosts)
        all &= grant_has_any_host(&given) || strv_has(&given.hosts, host);
    strv_foreach (cache, &need->home_caches)
        all &= strv_has(&given.home_caches, cache);
    return all;
}

static bool was_measured(const struct results *results, const char *version, enum grant_os os)
{
    results_foreach (result, results)
        if (result->verdict == VERDICT_MINIMUM && result->os == os && str_equal(result->version, version))
            return true;
    return false;
}

/* On its own system, and on each where its version was not measured. */
static bool every_need_is_met(const struct results *results, const json_t *catalog)
{
    const char *band;
    results_foreach (result, results)
        for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++)
            if ((os == result->os || !was_measured(results, result->version, os)) &&
                !covers(grant_for(catalog, result->version, &band), os, &result->need))
                return false;
    return true;
}

UNIT_TEST(every_need_survives_in_both_formats)
{
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        struct error err;
        auto_results struct results results = random_results(seed, COUNT_OF(versions));
        auto_json json_t *catalog = collate(&results, NULL);
        assert_true(catalog_check(catalog, "ours", &err) && every_need_is_met(&results, catalog));
        catalog_strip_for_nub(catalog);
        assert_true(catalog_check(catalog, "nub's", &err) && every_need_is_met(&results, catalog));
    }
}

UNIT_TEST(the_order_of_records_changes_nothing)
{
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        auto_results struct results results = random_results(seed, COUNT_OF(versions));
        auto_json json_t *before = collate(&results, NULL);
        for (size_t i = 0, last = results.count - 1; i < last; i++, last--) {
            const struct result kept = results.items[i];
            results.items[i] = results.items[last];
            results.items[last] = kept;
        }
        auto_json json_t *after = collate(&results, NULL);
        auto_free char *first = json_dumps(before, 0), *second = json_dumps(after, 0);
        assert_string_equal(first, second);
    }
}

UNIT_TEST(the_newest_release_gets_what_it_needs_and_no_more)
{
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        auto_results struct results results = random_results(seed, COUNT_OF(versions));
        auto_json json_t *catalog = collate(&results, NULL);
        const char *newest = NULL, *band;
        for (size_t i = 0; i < RELEASES * GRANT_OS_COUNT; i++)
            if (was_measured(&results, versions[i / GRANT_OS_COUNT], i % GRANT_OS_COUNT))
                newest = versions[i / GRANT_OS_COUNT];
        for (enum grant_os os = 0; newest && os < GRANT_OS_COUNT; os++) {
            auto_grant struct grant need = {0}, given = {0};
            results_foreach (result, &results)
                if (str_equal(result->version, newest) &&
                    (result->os == os || !was_measured(&results, newest, os)))
                    grant_unite(&need, &result->need);
            grant_resolve(grant_for(catalog, newest, &band), os, &given);
            auto_json json_t *wanted = grant_to_json(&need), *got = grant_to_json(&given);
            assert_true(json_equal(wanted, got));
        }
    }
}

UNIT_TEST(no_band_of_releases_can_be_left_out)
{
    size_t tried = 0;
    for (unsigned seed = 0; seed < ROUNDS; seed++) {
        auto_results struct results results = random_results(seed * 2, RELEASES);
        auto_json json_t *catalog = collate(&results, NULL);
        json_t *bands =
                   json_object_get(json_object_get(json_object_get(catalog, "packages"), "p"), "versions"),
               *grant;
        const char *band;
        json_object_foreach (bands, band, grant) {
            auto_json json_t *less = json_deep_copy(catalog);
            json_object_del(
                json_object_get(json_object_get(json_object_get(less, "packages"), "p"), "versions"), band);
            assert_false(every_need_is_met(&results, less));
            tried++;
        }
    }
    assert_true(tried > ROUNDS / 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_need_survives_in_both_formats),
        cmocka_unit_test(the_order_of_records_changes_nothing),
        cmocka_unit_test(the_newest_release_gets_what_it_needs_and_no_more),
        cmocka_unit_test(no_band_of_releases_can_be_left_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
