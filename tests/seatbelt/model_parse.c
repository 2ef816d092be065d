#include "base/mem.h"
#include "base/str.h"
#include "seatbelt/model_rules.h"

#include <string.h>
#include <sys/stat.h>

struct parser {
    const char *at;
    const struct strv *parameters;
    unsigned subjects; /* that every operation of the present rule has */
    struct error *err;
};

struct word {
    const char *name;
    unsigned long value;
};

static const struct word vnode_types[] = {
    {"REGULAR-FILE", S_IFREG}, {"DIRECTORY", S_IFDIR},    {"SYMLINK", S_IFLNK},          {"SOCKET", S_IFSOCK},
    {"FIFO", S_IFIFO},         {"BLOCK-DEVICE", S_IFBLK}, {"CHARACTER-DEVICE", S_IFCHR}, {0},
};
static const struct word targets[] = {
    {"self", MODEL_SELF}, {"same-sandbox", MODEL_SAME_SANDBOX}, {"others", MODEL_OTHER}, {0}};
static const struct word ioctls[] = {{"TIOCSTI", 0x80017472}, {0}};
static const struct word domains[] = {{"AF_UNIX", 1}, {"AF_ROUTE", 17}, {"AF_SYSTEM", 32}, {0}};
static const struct word no_words[] = {{0}};

static const struct filter_syntax {
    const char *name;
    enum model_test test;
    unsigned subject;
    const struct word *words; /* if its arguments are not strings */
} syntaxes[] = {
    {"require-all", MODEL_ALL, 0, NULL},
    {"require-any", MODEL_ANY, 0, NULL},
    {"require-not", MODEL_NOT, 0, NULL},
    {"literal", MODEL_LITERAL, MODEL_PATH, NULL},
    {"path-literal", MODEL_LITERAL, MODEL_PATH, NULL},
    {"subpath", MODEL_SUBPATH, MODEL_PATH, NULL},
    {"prefix", MODEL_PREFIX, MODEL_PATH, NULL},
    {"regex", MODEL_REGEX, MODEL_PATH, NULL},
    {"vnode-type", MODEL_VNODE_TYPE, MODEL_TYPE, vnode_types},
    {"global-name", MODEL_NAME, MODEL_SERVICE, NULL},
    {"global-name-prefix", MODEL_NAME_PREFIX, MODEL_SERVICE, NULL},
    {"sysctl-name", MODEL_NAME, MODEL_SYSCTL, NULL},
    {"sysctl-name-prefix", MODEL_NAME_PREFIX, MODEL_SYSCTL, NULL},
    {"ipc-posix-name", MODEL_NAME, MODEL_IPC, NULL},
    {"ipc-posix-name-prefix", MODEL_NAME_PREFIX, MODEL_IPC, NULL},
    {"target", MODEL_IS_TARGET, MODEL_TARGET, targets},
    {"local", MODEL_LOCAL, MODEL_ADDRESS, NULL},
    {"remote", MODEL_REMOTE, MODEL_ADDRESS, NULL},
    {"extension", MODEL_EXTENSION, 0, NULL},
    {"fcntl-command", MODEL_COMMAND, MODEL_FCNTL, no_words},
    {"ioctl-command", MODEL_COMMAND, MODEL_IOCTL, ioctls},
    {"xpc-service-name-prefix", MODEL_XPC_PREFIX, MODEL_SERVICE, NULL},
    {"socket-domain", MODEL_SOCKET_DOMAIN, MODEL_SOCKET, domains},
    {"socket-protocol", MODEL_SOCKET_PROTOCOL, MODEL_SOCKET, no_words},
};

static bool complain(const struct parser *parser, const char *problem, const char *subject)
{
    return error_set(parser->err, "%s%.80s, before: %.60s", problem, subject, parser->at);
}

/* The next character that is neither space nor comment. */
static char peek(struct parser *parser)
{
    while (*(parser->at += strspn(parser->at, " \t\n")) == ';')
        parser->at += strcspn(parser->at, "\n");
    return *parser->at;
}

static bool takes(struct parser *parser, char character)
{
    return peek(parser) == character && parser->at++;
}

static bool expect(struct parser *parser, char character)
{
    return takes(parser, character) || complain(parser, "expected ", (char[]){character, '\0'});
}

/* "" if none comes next. */
static char *read_word(struct parser *parser)
{
    peek(parser);
    const char *start = parser->at;
    parser->at += strcspn(start, " \t\n();\"");
    return str_copy_n(start, (size_t)(parser->at - start));
}

/* Takes "(NAME", or nothing. */
static bool opens(struct parser *parser, const char *name)
{
    struct parser ahead = *parser;
    auto_free char *word = takes(&ahead, '(') ? read_word(&ahead) : NULL;
    if (str_equal(word, name))
        *parser = ahead;
    return str_equal(word, name);
}

/* In a raw one, #"...", a backslash is a character like any other. */
static bool read_quoted(struct parser *parser, bool is_raw, struct buffer *value)
{
    if (!expect(parser, '"'))
        return false;
    for (; *parser->at != '"'; parser->at++) {
        const bool is_escape = !is_raw && *parser->at == '\\';
        parser->at += is_escape;
        if ((unsigned char)*parser->at < ' ' || (is_escape && !strchr("\\\"", *parser->at)))
            return complain(parser, "a bad string", "");
        buffer_add(value, parser->at, 1);
    }
    return expect(parser, '"');
}

static bool add_parameter(const struct parser *parser, const char *name, struct buffer *value)
{
    for (size_t i = 0; i + 1 < parser->parameters->count; i += 2)
        if (str_equal(parser->parameters->items[i], name)) {
            buffer_adds(value, parser->parameters->items[i + 1]);
            return true;
        }
    return complain(parser, "no parameter ", name);
}

/* Appends the value of an expression. */
static bool read_string(struct parser *parser, struct buffer *value)
{
    auto_buffer struct buffer inner = {0};
    bool ok = true;
    if (opens(parser, "param")) {
        ok = read_string(parser, &inner) && add_parameter(parser, buffer_text(&inner), value) &&
             expect(parser, ')');
    } else if (opens(parser, "regex-quote")) {
        ok = read_string(parser, &inner) && expect(parser, ')');
        for (const char *at = buffer_text(&inner); *at; at++)
            buffer_addf(value, "%s%c", strchr("\\^$.|?*+()[]{}", *at) ? "\\" : "", *at);
    } else if (opens(parser, "string-append")) {
        while (ok && !takes(parser, ')'))
            ok = read_string(parser, value);
    } else {
        ok = read_quoted(parser, takes(parser, '#'), value);
    }
    return ok && (value->length <= MODEL_LONGEST_STRING || complain(parser, "too long: ", value->data));
}

static struct model_filter *add_part(struct model_filter *whole, enum model_test test)
{
    struct model_filter *part = MEM_APPEND(whole->parts, whole->part_count);
    part->test = test;
    return part;
}

static bool compile_regex(const struct parser *parser, struct model_filter *filter)
{
    auto_free regex_t *regex = mem_alloc(1, sizeof *regex);
    if (strstr(filter->text, "(?") || regcomp(regex, filter->text, REG_EXTENDED | REG_NOSUB) != 0)
        return complain(parser, "a bad regex: ", filter->text);
    filter->regex = TAKE(regex);
    return true;
}

static bool read_argument(struct parser *parser, const struct filter_syntax *syntax,
                          struct model_filter *filter)
{
    if (syntax->words) {
        auto_free char *name = read_word(parser);
        const struct word *word = syntax->words;
        while (word->name && !str_equal(word->name, name))
            word++;
        uint64_t number = word->value;
        const bool takes_numbers = syntax->words != vnode_types && syntax->words != targets;
        if (!word->name && (!takes_numbers || !str_to_number(name, UINT32_MAX, &number)))
            return complain(parser, "unknown word ", name);
        filter->number = number;
        return true;
    }
    auto_buffer struct buffer value = {0};
    if (!read_string(parser, &value))
        return false;
    const char *text = filter->text = buffer_take(&value);
    if (syntax->test == MODEL_REGEX)
        return compile_regex(parser, filter);
    if (syntax->test == MODEL_SUBPATH && str_ends(text, "/") && text[1])
        return complain(parser, "a subpath ends in a slash: ", text);
    return syntax->subject != MODEL_PATH || *text == '/' || complain(parser, "matches nothing: ", text);
}

static bool read_filter(struct parser *parser, struct model_filter *whole);

static bool read_address(struct parser *parser, struct model_filter *filter)
{
    const char *protocol = filter->text = read_word(parser);
    if (str_equal(protocol, "unix-socket")) {
        filter->test = MODEL_UNIX_SOCKET;
        return peek(parser) == ')' || read_filter(parser, filter);
    }
    if (!str_among(protocol, (const char *[]){"ip", "tcp", "udp"}, 3))
        return complain(parser, "unknown protocol ", protocol);
    if (peek(parser) == ')')
        return true;
    auto_buffer struct buffer value = {0};
    if (!read_string(parser, &value))
        return false;
    const char *text = buffer_text(&value);
    filter->is_localhost = str_starts(text, "localhost:");
    const char *port = str_after(text, filter->is_localhost ? "localhost:" : "*:");
    uint64_t number = 0;
    if (!port || (!str_equal(port, "*") && (!str_to_number(port, UINT16_MAX, &number) || !number)))
        return complain(parser, "an address is localhost or *, and a port: ", text);
    filter->number = number;
    return true;
}

/* Adds a part to `whole`. */
static bool read_filter(struct parser *parser, struct model_filter *whole)
{
    if (!expect(parser, '('))
        return false;
    auto_free char *name = read_word(parser);
    const struct filter_syntax *syntax = syntaxes, *end = syntaxes + COUNT_OF(syntaxes);
    while (syntax < end && !str_equal(syntax->name, name))
        syntax++;
    if (syntax == end)
        return complain(parser, "unknown filter ", name);
    if (syntax->subject & ~parser->subjects)
        return complain(parser, "the operation cannot be filtered by ", name);
    if (syntax->subject == MODEL_ADDRESS)
        return read_address(parser, add_part(whole, syntax->test)) && expect(parser, ')');

    /* Of several arguments, any may match. */
    const bool holds_filters = syntax->test <= MODEL_NOT;
    struct model_filter *filter = add_part(whole, holds_filters ? syntax->test : MODEL_ANY);
    do {
        if (holds_filters ? !read_filter(parser, filter)
                          : !read_argument(parser, syntax, add_part(filter, syntax->test)))
            return false;
    } while (syntax->test != MODEL_NOT && peek(parser) != ')');
    return expect(parser, ')');
}

static bool read_modifier(struct parser *parser, struct model_rule *rule)
{
    auto_free char *name = read_word(parser);
    if (str_equal(name, "no-log") && !rule->allows) {
        rule->no_log = true;
        return expect(parser, ')');
    }
    if (str_equal(name, "errno") && !rule->allows && !rule->error) {
        auto_free char *code = read_word(parser);
        rule->error = str_equal(code, "EACCES")   ? EACCES
                      : str_equal(code, "ENOENT") ? ENOENT
                      : str_equal(code, "EXDEV")  ? EXDEV
                                                  : 0;
        return rule->error ? expect(parser, ')') : complain(parser, "does not know the errno ", code);
    }
    auto_buffer struct buffer message = {0};
    if (!str_equal(name, "message") || rule->message)
        return complain(parser, "cannot take the modifier ", name);
    if (!read_string(parser, &message))
        return false;
    rule->message = buffer_take(&message);
    return expect(parser, ')');
}

static bool read_operation(struct parser *parser, struct model_rule *rule)
{
    auto_free char *name = read_word(parser);
    const struct model_operation *operation = model_find_operation(name);
    if (!operation)
        return complain(parser, "unknown operation ", name);
    *MEM_APPEND(rule->operations, rule->operation_count) = operation;
    unsigned subjects = 0;
    for (; operation; operation = model_find_operation(operation->wider))
        subjects |= operation->subjects;
    parser->subjects &= subjects;
    return true;
}

/* Modifiers may stand anywhere; the operations come before the filters. */
static bool read_rule(struct parser *parser, struct model_rule *rule)
{
    rule->any.test = MODEL_ANY;
    rule->allows = opens(parser, "allow");
    if (!rule->allows && !opens(parser, "deny"))
        return complain(parser, "expected a rule", "");
    parser->subjects = ~0U;
    for (bool ok = true; ok;) {
        if (opens(parser, "with"))
            ok = read_modifier(parser, rule);
        else if (rule->operation_count && takes(parser, ')'))
            return true;
        else if (rule->operation_count && (peek(parser) == '(' || rule->any.part_count))
            ok = read_filter(parser, &rule->any);
        else
            ok = read_operation(parser, rule);
    }
    return false;
}

static bool read_profile(struct parser *parser, struct model *profile)
{
    if (parser->parameters->count % 2)
        return complain(parser, "a parameter has no value", "");
    if (!opens(parser, "version") || !takes(parser, '1') || !takes(parser, ')'))
        return complain(parser, "expected (version 1)", "");
    while (peek(parser))
        if (!read_rule(parser, MEM_APPEND(profile->rules, profile->count)))
            return false;
    return true;
}

struct model *model_parse(const struct seatbelt_profile *source, struct error *err)
{
    struct parser parser = {.at = buffer_text(&source->text), .parameters = &source->parameters, .err = err};
    auto_model struct model *profile = mem_alloc(1, sizeof *profile);
    return read_profile(&parser, profile) ? TAKE(profile) : NULL;
}

static void free_filter(struct model_filter *filter)
{
    for (size_t i = 0; i < filter->part_count; i++)
        free_filter(&filter->parts[i]);
    if (filter->regex)
        regfree(filter->regex);
    free(filter->regex);
    free(filter->parts);
    free(filter->text);
}

void model_free(struct model **profile)
{
    for (size_t i = 0; *profile && i < (*profile)->count; i++) {
        free_filter(&(*profile)->rules[i].any);
        free((*profile)->rules[i].operations);
        free((*profile)->rules[i].message);
    }
    if (*profile)
        free((*profile)->rules);
    free(TAKE(*profile));
}
