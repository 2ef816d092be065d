#include "cli/command.h"

/* The work is in the helper program: see corpus_main.c. */
const struct command command_corpus = {
    .name = "corpus",
    .usage = "[-C DIR] add --os OS [SPEC...] [--list FILE] [--lockfile FILE [--all]] [--push]\n"
             "[-C DIR] status [--json]\n"
             "[-C DIR] run [--slice N] [--chain] [--stale MINUTES] [--osv-dump PATH | --no-screen]\n"
             "[-C DIR] reclaim MINUTES [--os OS]\n"
             "[-C DIR] reconcile [--dry-run]\n"
             "[-C DIR] collate --out FILE [--format stockade|nub]\n"
             "[-C DIR] verify [--expect N] [--catalog FILE] [--signed] [--json]\n"
             "[-C DIR] purge [--binary FILE] [--stale-harness] [--os OS] [--dry-run]\n"
             "[-C DIR] prescreen [--osv-dump PATH] [--os OS] [--self-test] [--dry-run]\n"
             "[-C DIR] salvage --log FILE [--dry-run]\n"
             "[-C DIR] report [--out FILE]",
    .summary = "measure many packages on many machines, and collate the records into a catalog",
    .examples = "stockade corpus -C corpus add --os linux --lockfile package-lock.json\n"
                "stockade corpus -C corpus run --slice 20 --chain\n"
                "stockade corpus -C corpus collate --out catalog.json",
    .options =
        (const struct option_spec[]){
            {"C", "DIR", "the corpus (default: here). Other paths stay relative to here"},
            {"os", "linux|macos|windows", "the system; `add` takes several, or all"},
            {"list", "FILE", "add the NAME@VERSION on each line; - is standard input"},
            {"lockfile", "FILE", "add its registry packages that have install scripts"},
            {"all", NULL, "add every registry package of the lockfile"},
            {"push", NULL, "add to the remote's newest queue, not only to this checkout's"},
            {"slice", "N", "claim this many rows at a time (default: 20)"},
            {"chain", NULL, "go on until there is no row left to claim"},
            {"stale", "MINUTES", "first reclaim from runners that have been silent this long (default: 180)"},
            {"name", "NAME", "start the run's id with this"},
            {"timeout", "SECONDS", "for each run of a script"},
            OPTION_TIER,
            {"signing-key", "FILE", "sign with this private key, not your own"},
            {"osv-dump", "PATH", "screen against this unpacked OSV dump, not OSV's service"},
            {"no-screen", NULL, "measure without screening for malware; each record says so"},
            {"disposable-host", NULL, "refused: a runner never gives a script a bare control"},
            {"local", NULL, "work in the directory alone, even if it has a git remote"},
            {"out", "FILE", "where to write; - is standard output (report: DIR/report.html)"},
            {"format", "stockade|nub", "nub writes only what nub's parser accepts"},
            {"expect", "N", "fail unless the corpus has this many results"},
            {"catalog", "FILE", "check this catalog against the records, not a fresh collation"},
            {"signed", NULL, "fail on nub's records too, which have no signature"},
            {"binary", "FILE", "drop the failure verdicts of every binary but this"},
            {"stale-harness", NULL, "drop every record of a measurer other than this program's"},
            {"self-test", NULL, "prove that the screen can alarm, and change nothing"},
            {"log", "FILE", "the log of a `corpus run`; - is standard input"},
            {"dry-run", NULL, "say what would change, and change nothing"},
            {"json", NULL, "print the result as JSON"},
            {0},
        },
};
