#include "cli/command.h"

const struct command command_agent = {
    .name = "agent",
    .usage = "--tools FILE --model NAME --budget TOKENS [OPTION...] PROMPT",
    .summary = "let a model call a manifest's tools, each in the jail, under one budget",
    .examples = "OPENAI_BASE_URL=http://localhost:8080/v1 stockade agent --tools tools.json --model NAME \\\n"
                "    --budget 50000 \"Sort data.csv into sorted.csv\"",
    .options =
        (const struct option_spec[]){
            {"tools", "FILE", "the manifest of the tools that the model may call"},
            {"model", "NAME", "the model to ask for, at $OPENAI_BASE_URL, with $OPENAI_API_KEY"},
            {"budget", "TOKENS", "the most that the agent and all its children may spend"},
            {"id", "ID", "name the run: the same id never runs twice"},
            {"turns", "N", "stop after this many replies (default: 32)"},
            {"timeout", "SECONDS", "stop the whole run after this long (default: 1800)"},
            {"request-timeout", "SECONDS", "give up on one reply after this long (default: 300)"},
            {"max-output", "TOKENS", "the cap on one reply (default: 4096)"},
            {"no-wait", NULL, "refuse a call if the pool of workers is full"},
            {"signing-key", "FILE", "sign this run with that Ed25519 key, not your own"},
            OPTION_TIER,
            {"json", NULL, "print the answer and the balances as JSON"},
            {0},
        },
};
