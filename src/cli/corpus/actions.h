/* The actions of `stockade corpus`. Each gives an exit code, or -1 with an error. */
#pragma once

#include "cli/command.h"
#include "corpus/corpus.h"
#include "corpus/notify.h"
#include "os/user_dirs.h"

struct corpus_call {
    const struct arguments *args; /* its first operand is the action's name */
    const struct corpus *corpus;
    const struct user_dirs *user_dirs;
    enum grant_os os; /* from --os; GRANT_OS_COUNT if that names none, or several */
    unsigned systems; /* a bit for each system that --os names */
};

typedef int corpus_action(const struct corpus_call *call, struct error *err);

notify_function corpus_notify; /* run.c */

corpus_action corpus_add, corpus_status, corpus_reclaim, corpus_reconcile, corpus_purge,
    corpus_salvage;                                         /* queue.c */
corpus_action corpus_run, corpus_prescreen;                 /* run.c */
corpus_action corpus_collate, corpus_verify, corpus_report; /* catalog.c */
