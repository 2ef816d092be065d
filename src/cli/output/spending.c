#include "cli/output/spending.h"

#include "cli/output/say.h"

static json_int_t amount(const json_t *scopes, const char *key)
{
    return json_integer_value(json_object_get(json_array_get(scopes, 0), key));
}

char *spending_text(const json_t *scopes)
{
    auto_buffer struct buffer line = {0};
    buffer_addf(&line, "%lld of %lld tokens used", amount(scopes, "used"), amount(scopes, "limit"));
    if (amount(scopes, "uncertain"))
        buffer_addf(&line, ", %lld uncertain", amount(scopes, "uncertain"));
    if (amount(scopes, "reserved"))
        buffer_addf(&line, ", %lld reserved and never settled", amount(scopes, "reserved"));
    return buffer_take(&line);
}

void spending_say(const char *prefix, const char *id, const json_t *scopes)
{
    auto_free char *text = spending_text(scopes);
    say(SAY_FAINT, "%srun %s: %s", prefix, id, text);
}
