#include "os/workers.h"

#include "base/mem.h"
#include "os/descriptors.h"

#include <pthread.h>
#include <time.h>

/* What a process's first thread usually has. The walks over trees recurse. */
enum {
    STACK_BYTES = 8 << 20
};

struct worker {
    struct workers *workers;
    pthread_t thread;
    workers_task *task;
    void *argument;
    struct worker *next_ended;
};

struct workers {
    size_t count;
    uint64_t descriptors_before;
    pthread_mutex_t lock;
    pthread_cond_t one_ended;
    struct worker *ended; /* under the lock, oldest first */
};

struct workers *workers_new(void)
{
    struct workers *workers = mem_alloc(1, sizeof *workers);
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->one_ended, NULL);
    workers->descriptors_before = descriptors_limit();
    descriptors_set_limit(UINT64_MAX);
    return workers;
}

void workers_free(struct workers **variable)
{
    auto_free struct workers *workers = TAKE(*variable);
    if (!workers)
        return;
    while (workers->count)
        workers_wait(workers, 1000);
    descriptors_set_limit(workers->descriptors_before);
    pthread_cond_destroy(&workers->one_ended);
    pthread_mutex_destroy(&workers->lock);
}

static void *run(void *argument)
{
    struct worker *worker = argument;
    struct workers *workers = worker->workers;
    worker->task(worker->argument);
    pthread_mutex_lock(&workers->lock);
    struct worker **last = &workers->ended;
    while (*last)
        last = &(*last)->next_ended;
    *last = worker;
    pthread_cond_signal(&workers->one_ended);
    pthread_mutex_unlock(&workers->lock);
    return NULL;
}

bool workers_start(struct workers *workers, workers_task *task, void *argument, struct error *err)
{
    struct worker *worker = mem_alloc(1, sizeof *worker);
    *worker = (struct worker){.workers = workers, .task = task, .argument = argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int cause = pthread_create(&worker->thread, &attributes, run, worker);
    pthread_attr_destroy(&attributes);
    if (cause) {
        free(worker);
        return error_of(err, ERROR_FAILED, cause, "start a worker");
    }
    workers->count++;
    return true;
}

size_t workers_count(const struct workers *workers)
{
    return workers->count;
}

void *workers_wait(struct workers *workers, int milliseconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    const long nanoseconds = deadline.tv_nsec + milliseconds % 1000 * 1000000L;
    deadline.tv_sec += milliseconds / 1000 + nanoseconds / 1000000000;
    deadline.tv_nsec = nanoseconds % 1000000000;

    pthread_mutex_lock(&workers->lock);
    while (!workers->ended && pthread_cond_timedwait(&workers->one_ended, &workers->lock, &deadline) == 0)
        continue;
    auto_free struct worker *worker = workers->ended;
    if (worker)
        workers->ended = worker->next_ended;
    pthread_mutex_unlock(&workers->lock);
    if (!worker)
        return NULL;
    pthread_join(worker->thread, NULL);
    workers->count--;
    return worker->argument;
}
