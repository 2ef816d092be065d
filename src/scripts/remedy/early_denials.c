#include "scripts/remedy/early_denials.h"

#include "base/mem.h"

#include <stdatomic.h>

static void discard(struct jail_events *events)
{
    if (events)
        jail_events_free(events);
    free(events);
}

/* False if the list has the event, or its share of that action. */
static bool add_within_share(struct jail_events *events, const struct jail_event *event)
{
    size_t count = 0;
    for (size_t i = 0; i < events->count; i++)
        count += events->items[i].action == event->action;
    return count < EARLY_DENIALS_MOST && jail_events_add(events, event->action, event->target);
}

void early_denials_post(struct early_denials *early, const struct jail_events *denials)
{
    struct jail_events *first = mem_alloc(1, sizeof *first);
    for (size_t i = 0; i < denials->count; i++)
        add_within_share(first, &denials->items[i]);
    discard(atomic_exchange(&early->posted, first));
}

const struct jail_event *early_denials_next(struct early_denials *early, int64_t now)
{
    struct jail_events *posted = atomic_exchange(&early->posted, NULL);
    if (posted) {
        /* A denial can be withdrawn, and the wait then starts again with the next. */
        if (!early->latest || !early->latest->count)
            early->since = now;
        discard(early->latest);
        early->latest = posted;
    }
    for (size_t i = 0;
         early->latest && now - early->since >= EARLY_DENIALS_DELAY_MS && i < early->latest->count; i++)
        if (add_within_share(&early->told, &early->latest->items[i]))
            return &early->latest->items[i];
    return NULL;
}

void early_denials_free(struct early_denials *early)
{
    discard(atomic_exchange(&early->posted, NULL));
    discard(TAKE(early->latest));
    jail_events_free(&early->told);
}
