/* The server that answers for a fixture's origins during one measurement. Its code is in server/. */
#pragma once

#include "call/call.h"
#include "measure/testbed.h"

struct stand_ins;

#define auto_stand_ins AUTO(stand_ins_free)

/*
 * Makes a certificate authority and the fixture's addons, and starts the server, confined. From then on this
 * process's certificate variables name that authority, so call it before isolate_process. NULL on failure.
 */
struct stand_ins *stand_ins_start(const json_t *fixture, const struct testbed *testbed,
                                  const struct toolchain *toolchain, struct error *err);
/* Takes the fixture's "unpin" out of the package's manifest. Call it before any script has run. */
bool stand_ins_unpin(const struct stand_ins *stand_ins, const char *package_dir, struct error *err);
/* Sends the call's connections to the server, and gives it the fixture's variables. It grants no host. */
void stand_ins_apply(const struct stand_ins *stand_ins, struct call *call);
/*
 * The requests since it was last asked: [{"method", "host", "url", "status", "described"}], whose text is a
 * script's. NULL if the server has failed.
 */
json_t *stand_ins_take_requests(struct stand_ins *stand_ins, struct error *err);
/* The record's "standIns", less its "requests". */
json_t *stand_ins_describe(const struct stand_ins *stand_ins);
/* Ends the server. */
void stand_ins_free(struct stand_ins **stand_ins);
