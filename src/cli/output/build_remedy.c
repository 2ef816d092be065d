#include "cli/output/build_remedy.h"

#include "base/str.h"
#include "base/text.h"
#include "cli/output/build_denials.h"
#include "cli/output/say.h"
#include "scripts/remedy/expectation.h"

#include <string.h>

enum {
    MOST_NAMED = 2 * WANTS_MOST /* of each kind */
};

static const struct {
    const char *name;           /* in JSON */
    const char *before, *after; /* around the names, in words */
} kinds[MISSED_KINDS] = {
    [MISSED_VARIABLE] = {"variable", "Its code or a file of settings mentions",
                         ", which you have set and it did not get"},
    [MISSED_PLACE] = {"place", "That leads to", ", which it may not read"},
    [MISSED_FILE] = {"file", "It looked for", ", which you have and it could not see"},
    [MISSED_ROUTINE] = {"routine-file", "Its tools looked for",
                        ", as they always do. Nothing shows that it needs that"},
    [MISSED_PROGRAM] = {"program", "It did not find", ""},
    [MISSED_BIN] = {"bin", "It did not find", ", which it does not depend on"},
    [MISSED_BORROWED] = {"borrowed-bin", "It ran", ". With a grant, that takes a --read"},
    [MISSED_HOST] = {"host", "A download is usually sent on to", ""},
    [MISSED_REGISTRY] = {"registry", "Your settings send it to the registry at", ""},
    [MISSED_MIRROR] = {"mirror", "It did not get", ", which you have set"},
    [MISSED_HOOKS] = {"hooks", "It says that it installs git's hooks, and may not write",
                      ", so it has installed none"},
};

static const struct {
    const char *name;           /* in JSON */
    const char *before, *after; /* around "not allowed to download", in words */
} fallbacks[FALLBACKS] = {
    [FALLBACK_NONE] = {"none", "It was", ", and did not compile one"},
    [FALLBACK_STARTED] = {"started", "It turned to compiling, because it was", ""},
    [FALLBACK_FAILED] = {"failed", "It was", ", and could not compile one"},
    [FALLBACK_COMPILED] = {"compiled", "It compiled, because it was", ""},
};

/* Before the values. */
static const char *const warnings[RISKS] = {
    [RISK_UNKNOWN] = "Check that there is no secret in what the line below hands over",
    [RISK_CODE] = "The line below lets it leave code that runs later, unconfined",
    [RISK_CREDENTIAL] = "The line below hands over a credential",
};

static void list_values(const struct wants *wants, enum risk risk, struct strv *values)
{
    for (size_t i = 0; i < wants->count; i++)
        if (wants->items[i].risk == risk)
            strv_add_once(values, wants->items[i].value);
}

static bool has_risk(const struct wants *wants, enum risk risk)
{
    auto_strv struct strv values = {0};
    list_values(wants, risk, &values);
    return values.count;
}

/* Why going without its scripts is the safer answer, or NULL. The caller frees. */
static char *why_deny(const struct wants *wants)
{
    const struct trouble *trouble = &wants->trouble;
    if (!trouble->package)
        return NULL;
    if (trouble->missed->project_script)
        return str_format("It runs the project's own \"%s\" script, which is no job for a dependency",
                          trouble->missed->project_script);
    if (wants->too_many)
        return str_format("It asks for more than %d things", WANTS_MOST);
    if (trouble->failed && has_risk(wants, RISK_CREDENTIAL))
        return str_copy("It asks for a credential, which it could keep or send away");
    if (trouble->failed && has_risk(wants, RISK_CODE))
        return str_copy("It asks for a way out of the jail");
    return NULL;
}

/* The line for the wants below that risk; NULL if there are none, or no line would do. The caller frees. */
static char *allow_line(const struct wants *wants, enum risk limit)
{
    auto_strv struct strv words = {0};
    wants_list(wants, limit, &words);
    return words.count && !wants->too_many && !wants->trouble.missed->project_script
               ? wants_allow_line(wants, &words)
               : NULL;
}

/* The script may never have got as far as its use of a credential, which many can do without. */
static char *lesser_line(const struct wants *wants)
{
    const struct jail_events *denials = wants->trouble.denials;
    if (!has_risk(wants, RISK_CREDENTIAL))
        return NULL;
    auto_strv struct strv lesser = {0};
    wants_list(wants, RISK_UNKNOWN, &lesser);
    for (size_t i = 0; i < denials->count; i++) {
        auto_strv struct strv words = {0};
        if (!wants_for_denial(wants, &denials->items[i], &words) && strv_has(&lesser, words.items[1]))
            return allow_line(wants, RISK_UNKNOWN);
    }
    return NULL;
}

/* Even an .npmrc with no credential is only worth getting used to where a tool is known to look for it. */
static bool pries(const struct trouble *trouble)
{
    const struct jail_events *denials = trouble->denials;
    for (const struct jail_event *each = denials->items; each < denials->items + denials->count; each++)
        if (expectation_reads_plain_npmrc(trouble->context, each) &&
            !missed_has(trouble->missed, MISSED_ROUTINE, each->target))
            return true;
    return false;
}

/* NULL unless it managed without something that `ignore` would accept. The caller frees. */
static char *ignore_line(const struct wants *wants)
{
    const struct trouble *trouble = &wants->trouble;
    auto_expectation struct expectation expectation;
    expectation_open(&expectation, trouble->context, trouble->package, NULL);
    return trouble->exited_well && !trouble->missed->project_script && !pries(trouble) &&
                   expectation_is_worth_offering(&expectation, trouble->denials)
               ? wants_line(wants, "ignore")
               : NULL;
}

static bool is_told(const struct wants *wants, const struct missed_item *item)
{
    return item->kind != MISSED_BORROWED || wants->count;
}

static json_t *describe_missed(const struct wants *wants)
{
    const struct missed *missed = wants->trouble.missed;
    json_t *list = json_array();
    for (const struct missed_item *item = missed->items; item < missed->items + missed->count; item++) {
        auto_strv struct strv words = {0};
        const char *why_not = wants_for_missed(wants, item, &words);
        if (is_told(wants, item))
            json_array_append_new(list, json_pack("{ss so so* ss*}", "kind", kinds[item->kind].name, "name",
                                                  json_from_bytes(item->name), "detail",
                                                  item->detail ? json_from_bytes(item->detail) : NULL,
                                                  "unallowable", why_not));
    }
    return list;
}

static void set_text(json_t *object, const char *key, char *text)
{
    if (text)
        json_object_set_new(object, key, json_from_bytes(text));
    free(text);
}

static bool offers_deny(const struct wants *wants)
{
    auto_free char *why = why_deny(wants);
    return why || wants->trouble.dispensable;
}

/* A path that could pass for the report's words, or leads elsewhere than it reads, is left out. The caller
 * frees. */
static char *place_of(const struct missed_download *download)
{
    const char *place = download->place;
    const bool is_odd = wants_is_deceptive(place) || strpbrk(place, " %") || strstr(place, "/..");
    return str_copy_n(place, is_odd ? strcspn(place, "/") : strlen(place));
}

static json_t *describe_download(const struct missed_download *download)
{
    auto_free char *place = place_of(download);
    return json_pack("{ss so ss* ss}", "tool", download->tool, "place", json_from_bytes(place), "mirror",
                     download->mirror, "fallback", fallbacks[download->fallback].name);
}

void build_remedy_describe(const struct wants *wants, json_t *entry)
{
    static const char *const keys[RISKS] = {
        [RISK_UNKNOWN] = "unchecked", [RISK_CODE] = "code", [RISK_CREDENTIAL] = "credentials"};
    auto_json json_t *missed = describe_missed(wants), *remedy = json_object();
    set_text(remedy, "allow", allow_line(wants, RISKS));
    set_text(remedy, "withoutCredentials", lesser_line(wants));
    set_text(remedy, "ignore", ignore_line(wants));
    set_text(remedy, "deny", offers_deny(wants) ? wants_line(wants, "deny") : NULL);
    set_text(remedy, "denyFirst", why_deny(wants));
    for (enum risk risk = RISK_UNKNOWN; risk < RISKS; risk++) {
        auto_strv struct strv values = {0};
        list_values(wants, risk, &values);
        if (values.count)
            json_object_set_new(remedy, keys[risk], json_from_strv(&values));
    }
    if (wants->trouble.missed->download.tool)
        json_object_set_new(entry, "download", describe_download(&wants->trouble.missed->download));
    if (json_array_size(missed))
        json_object_set(entry, "missed", missed);
    if (json_object_size(remedy))
        json_object_set(entry, "remedy", remedy);
}

/* Those that a grant mends stand together, and each of the others has its reason. */
static void say_missed(const struct wants *wants, enum missed_kind kind)
{
    const struct missed *missed = wants->trouble.missed;
    auto_strv struct strv names = {0};
    size_t count = 0;
    for (const struct missed_item *item = missed->items; item < missed->items + missed->count; item++) {
        if (item->kind != kind || !is_told(wants, item) || count++ >= MOST_NAMED)
            continue;
        auto_strv struct strv words = {0};
        const char *why_not = wants_for_missed(wants, item, &words);
        auto_free char *name = build_denials_name(item->name, wants->trouble.context);
        if (why_not)
            say(SAY_PLAIN, "  %s %s: %s.", kinds[kind].before, name, why_not);
        else if (item->path)
            strv_addf(&names, "%s, a command of %s", name, item->detail);
        else
            strv_add(&names, name);
    }
    auto_free char *text = strv_join(&names, ", ");
    if (names.count)
        say(kind == MISSED_ROUTINE ? SAY_FAINT : SAY_PLAIN, "  %s %s%s.", kinds[kind].before, text,
            kinds[kind].after);
}

static void say_download(const struct missed_download *download)
{
    auto_free char *place = place_of(download);
    say(SAY_PLAIN, "  %s not allowed to download a prebuilt addon%s.", fallbacks[download->fallback].before,
        fallbacks[download->fallback].after);
    say(SAY_PLAIN, "    %s %s names the place: %s", download->mirror ? "Your" : "Its",
        download->mirror ?: "package.json", place);
}

static void say_allow(const struct wants *wants, const char *line)
{
    for (enum risk risk = RISK_UNKNOWN; risk < RISKS; risk++) {
        auto_strv struct strv values = {0}, shown = {0};
        list_values(wants, risk, &values);
        strv_foreach (value, &values)
            strv_take(&shown, text_escape(value, strlen(value), TEXT_WORD));
        auto_free char *text = strv_join(&shown, ", ");
        if (values.count)
            say(risk == RISK_UNKNOWN ? SAY_WARNING : SAY_BAD, "  %s: %s", warnings[risk], text);
    }
    say(SAY_PLAIN, "    To allow it: %s", line);
    auto_free char *lesser = lesser_line(wants);
    if (lesser)
        say(SAY_PLAIN, "    With no credential, which may be enough: %s", lesser);
}

void build_remedy_say(const struct wants *wants)
{
    if (wants->trouble.missed->download.tool)
        say_download(&wants->trouble.missed->download);
    for (enum missed_kind kind = 0; kind < MISSED_KINDS && !wants->trouble.missed->project_script; kind++)
        say_missed(wants, kind);
    auto_free char *why = why_deny(wants), *allow = allow_line(wants, RISKS),
                   *deny = wants_line(wants, "deny");
    if (why) {
        say(SAY_WARNING, "  %s.", why);
        say(SAY_PLAIN, "    The safer answer is to go without its scripts: %s", deny);
    }
    if (allow)
        say_allow(wants, allow);
    else if (!why && offers_deny(wants))
        say(SAY_FAINT, "  To go without its scripts: %s", deny);
    auto_free char *ignore = ignore_line(wants);
    if (ignore)
        say(SAY_PLAIN, "    If it works without: %s", ignore);
}
