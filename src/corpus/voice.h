/* How work that takes a while tells the command what it is doing. */
#pragma once

enum voice_tone {
    VOICE_PLAIN,
    VOICE_GOOD,
    VOICE_WARNING,
    VOICE_QUOTED, /* lines that a package or its manager may have written */
    VOICE_RECORD, /* a line for `salvage`, which belongs in a log and not on a terminal */
};

typedef void voice_function(enum voice_tone tone, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
