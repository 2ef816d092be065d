/* What the canary is tried on: throw-away files, sockets on the loopback, and a process. */
#pragma once

#include "call/self_test/attempts.h"
#include "call/self_test/canary.h"
#include "jail/plan.h"
#include "pool/lease.h"

struct scene {
    struct lease *lease; /* all files are in its directory, so a crash leaves nothing that stays */
    char *work;          /* the canary's directory */
    char *program;       /* the canary: a link to Stockade's program, or a copy */
    bool is_copy;
    unsigned offers; /* the wall_needs that files and system meet */
    int tcp, udp, planted;
    pid_t bystander;
    int bystander_channel;
    int leash, pulse;
    uint64_t arguments[CANARY_ARGUMENTS];
};

#define auto_scene AUTO(scene_close)

/* Close the scene even after a failure. */
bool scene_open(struct scene *scene, const struct user_dirs *user_dirs, struct error *err);
void scene_close(struct scene *scene);
/* For a program that no jail can reach, as root's cannot one in another user's home. */
bool scene_copy_program(struct scene *scene, struct error *err);

void scene_make_plan(const struct scene *scene, enum trial trial, bool carves, struct jail_plan *plan);
/* The canary's arguments and variables. */
void scene_make_command(const struct scene *scene, uint64_t set, struct strv *argv, struct strv *env);
/* Runs the canary in no jail. */
bool scene_run_control(const struct scene *scene, uint64_t set, struct buffer *output, struct error *err);

/* Call this before each run of the canary. */
bool scene_begin_trial(struct scene *scene, struct error *err);
/*
 * Call this after it, for each attempt that it says has worked. False if the effect never left the jail: a
 * datagram went to the jail's own loopback, or a process that was left is dead.
 */
bool scene_shows_effect(struct scene *scene, enum attempt_action action);
