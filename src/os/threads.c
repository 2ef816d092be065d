#include "os/threads.h"

#include "base/mem.h"
#include "os/descriptors.h"

#include <pthread.h>
#include <time.h>

/* What a process's first thread usually has. The walks over trees recurse. */
enum {
    STACK_BYTES = 8 << 20
};

struct task {
    struct threads *threads;
    pthread_t thread;
    threads_function *function;
    void *argument;
    struct task *next_ended;
};

struct threads {
    size_t count;
    uint64_t descriptors_before;
    pthread_mutex_t lock;
    pthread_cond_t one_ended;
    struct task *ended; /* under the lock, oldest first */
};

struct threads *threads_new(void)
{
    struct threads *threads = mem_alloc(1, sizeof *threads);
    pthread_mutex_init(&threads->lock, NULL);
    pthread_cond_init(&threads->one_ended, NULL);
    threads->descriptors_before = descriptors_limit();
    descriptors_set_limit(UINT64_MAX);
    return threads;
}

void threads_free(struct threads **variable)
{
    auto_free struct threads *threads = TAKE(*variable);
    if (!threads)
        return;
    while (threads->count)
        threads_wait(threads, 1000);
    descriptors_set_limit(threads->descriptors_before);
    pthread_cond_destroy(&threads->one_ended);
    pthread_mutex_destroy(&threads->lock);
}

static void *run(void *argument)
{
    struct task *task = argument;
    struct threads *threads = task->threads;
    task->function(task->argument);
    pthread_mutex_lock(&threads->lock);
    struct task **last = &threads->ended;
    while (*last)
        last = &(*last)->next_ended;
    *last = task;
    pthread_cond_signal(&threads->one_ended);
    pthread_mutex_unlock(&threads->lock);
    return NULL;
}

size_t threads_room(size_t descriptors_each)
{
    const size_t room = descriptors_limit() / descriptors_each;
    return room > 1 ? room - 1 : 1;
}

bool threads_start(struct threads *threads, threads_function *function, void *argument, struct error *err)
{
    struct task *task = mem_alloc(1, sizeof *task);
    *task = (struct task){.threads = threads, .function = function, .argument = argument};
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const int cause = pthread_create(&task->thread, &attributes, run, task);
    pthread_attr_destroy(&attributes);
    if (cause) {
        free(task);
        return error_of(err, ERROR_FAILED, cause, "start a thread");
    }
    threads->count++;
    return true;
}

size_t threads_count(const struct threads *threads)
{
    return threads->count;
}

void *threads_wait(struct threads *threads, int milliseconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    const long nanoseconds = deadline.tv_nsec + milliseconds % 1000 * 1000000L;
    deadline.tv_sec += milliseconds / 1000 + nanoseconds / 1000000000;
    deadline.tv_nsec = nanoseconds % 1000000000;

    pthread_mutex_lock(&threads->lock);
    while (!threads->ended && pthread_cond_timedwait(&threads->one_ended, &threads->lock, &deadline) == 0)
        continue;
    auto_free struct task *task = threads->ended;
    if (task)
        threads->ended = task->next_ended;
    pthread_mutex_unlock(&threads->lock);
    if (!task)
        return NULL;
    pthread_join(task->thread, NULL);
    threads->count--;
    return task->argument;
}
