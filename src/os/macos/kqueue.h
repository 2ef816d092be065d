/* A kqueue as a descriptor that polls readable. An exec closes it, and a forked child does not have it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/event.h>

/* These set errno. */

/* With this one event. */
int kqueue_open(struct kevent event);
/* It hears each signal that is sent to the process from now on, whether that is blocked, ignored or caught.
 */
int kqueue_open_signals(const int *numbers, size_t count);
/* Sends again those that were pending before, so that the queues hear them. */
void kqueue_repeat_pending(const int *numbers, size_t count);
/* Clears one signal, if the queue is for it. */
void kqueue_forget_signal(int queue, int number);
/* Takes an event, and never waits. False if there is none. */
bool kqueue_take(int queue, struct kevent *event);
