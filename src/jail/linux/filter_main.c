/* Run by the build: prints the rows of filter_table.h as C source for filter.c, one BPF program a variant. */
#include "base/auto.h"
#include "jail/linux/filter_table.h"

#include <linux/filter.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>

/* An action that no filter uses, and that stands for the next part of one. */
#define FALL_THROUGH SCMP_ACT_TRAP

struct architecture {
    const char *macro;
    uint32_t token;
};

static const struct architecture architectures[] = {
    {"__x86_64__", SCMP_ARCH_X86_64},
    {"__aarch64__", SCMP_ARCH_AARCH64},
};

static void require(int result, const char *what)
{
    if (result >= 0)
        return;
    fprintf(stderr, "make-filters: %s: %s\n", what, strerror(-result));
    exit(1);
}

static struct scmp_arg_cmp compare(const struct filter_test *test, size_t index)
{
    return test->differs
               ? (struct scmp_arg_cmp){test->argument, SCMP_CMP_NE, test->values[index], 0}
               : (struct scmp_arg_cmp){test->argument, SCMP_CMP_MASKED_EQ, test->mask, test->values[index]};
}

/* Adds a rule for each combination of the tests' values. */
static void add_call(scmp_filter_ctx filter, uint32_t action, const char *name,
                     const struct filter_test *tests)
{
    const int call = seccomp_syscall_resolve_name(name);
    require(call == __NR_SCMP_ERROR ? -ENOSYS : 0, name);
    for (size_t i = 0; i == 0 || i < tests[0].count; i++) {
        for (size_t j = 0; j == 0 || j < tests[1].count; j++) {
            const size_t chosen[] = {i, j};
            struct scmp_arg_cmp compared[2];
            unsigned count = 0;
            for (; count < 2 && tests[count].mask; count++)
                compared[count] = compare(&tests[count], chosen[count]);
            require(seccomp_rule_add_array(filter, action, call, count, compared), name);
        }
    }
}

static void add_row(scmp_filter_ctx filter, uint32_t architecture, uint32_t action,
                    const struct filter_row *row)
{
    char name[64];
    int length;
    for (const char *rest = row->calls; sscanf(rest, "%63s%n", name, &length) == 1; rest += length) {
        const int number = seccomp_syscall_resolve_name_arch(architecture, name);
        if (number >= 0 || number == __NR_SCMP_ERROR)
            add_call(filter, action, name, row->tests);
    }
}

static void add_calls(scmp_filter_ctx filter, uint32_t architecture, uint32_t action, const char *calls)
{
    add_row(filter, architecture, action, &(struct filter_row){.calls = calls});
}

static void allow_rows(scmp_filter_ctx filter, uint32_t architecture, const struct filter_row *rows,
                       size_t count, unsigned options)
{
    for (size_t i = 0; i < count; i++)
        if (!(rows[i].unless & options))
            add_row(filter, architecture, SCMP_ACT_ALLOW, &rows[i]);
}

static scmp_filter_ctx begin(uint32_t architecture, uint32_t otherwise)
{
    scmp_filter_ctx filter = seccomp_init(otherwise);
    require(filter ? 0 : -ENOMEM, "seccomp_init");
    require(seccomp_arch_remove(filter, SCMP_ARCH_NATIVE), "architecture");
    require(seccomp_arch_add(filter, architecture), "architecture");
    require(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)), "other ABIs");
    require(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), "binary search");
    return filter;
}

/*
 * Prints the filter's steps, and releases it. Where it gives FALL_THROUGH, it jumps to the steps that follow.
 */
static void print_steps(scmp_filter_ctx filter)
{
    struct sock_filter steps[BPF_MAXINSNS];
    FILE *program = tmpfile();
    require(program ? seccomp_export_bpf(filter, fileno(program)) : -EIO, "export");
    rewind(program);
    const size_t count = fread(steps, sizeof *steps, COUNT_OF(steps), program);
    for (size_t i = 0; i < count; i++) {
        struct sock_filter step = steps[i];
        if (step.code == (BPF_RET | BPF_K) && step.k == FALL_THROUGH)
            step = (struct sock_filter)BPF_STMT(BPF_JMP | BPF_JA, (uint32_t)(count - i - 1));
        printf("    {%#x, %u, %u, %#x},\n", step.code, step.jt, step.jf, step.k);
    }
    fclose(program);
    seccomp_release(filter);
}

static void print_part(uint32_t architecture, uint32_t action, const struct filter_row *rows, size_t count)
{
    scmp_filter_ctx filter = begin(architecture, FALL_THROUGH);
    for (size_t i = 0; i < count; i++)
        add_row(filter, architecture, action, &rows[i]);
    print_steps(filter);
}

/* In parts, since libseccomp cannot give one call both rules with tests and an answer for all else. */
static void print_command_filter(uint32_t architecture, unsigned options)
{
    if (options & FILTER_SHARE_NETWORK) {
        print_part(architecture, SCMP_ACT_ERRNO(ENOPROTOOPT), shared_refused_rows,
                   COUNT_OF(shared_refused_rows));
        print_part(architecture, SCMP_ACT_NOTIFY, shared_trapped_rows, COUNT_OF(shared_trapped_rows));
        print_part(architecture, SCMP_ACT_ALLOW, shared_rows, COUNT_OF(shared_rows));
    }
    print_part(architecture, SCMP_ACT_NOTIFY, &filter_child_handler, 1);
    scmp_filter_ctx filter = begin(architecture, FALL_THROUGH);
    add_calls(filter, architecture, SCMP_ACT_ERRNO(ENOSYS), filter_absent);
    add_row(filter, architecture, SCMP_ACT_ERRNO(EPERM), &filter_retag);
    add_row(filter, architecture, SCMP_ACT_NOTIFY, &filter_interfaces);
    allow_rows(filter, architecture, command_rows, COUNT_OF(command_rows), options);
    print_steps(filter);

    const uint32_t otherwise = options & FILTER_PERMIT_MOST ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(ENOSYS);
    filter = begin(architecture, otherwise);
    add_calls(filter, architecture, SCMP_ACT_NOTIFY, filter_trapped);
    for (const struct filter_answer *answer = filter_answers;
         answer < filter_answers + COUNT_OF(filter_answers); answer++) {
        const uint32_t action = answer->unless & options ? SCMP_ACT_ALLOW : SCMP_ACT_ERRNO(answer->error);
        if (action != otherwise)
            add_calls(filter, architecture, action, answer->calls);
    }
    print_steps(filter);
}

static void print_own_filter(uint32_t architecture, const struct filter_row *rows, size_t count)
{
    scmp_filter_ctx filter = begin(architecture, SCMP_ACT_ERRNO(ENOSYS));
    allow_rows(filter, architecture, own_rows, COUNT_OF(own_rows), 0);
    allow_rows(filter, architecture, rows, count, 0);
    print_steps(filter);
}

static void print_server_filter(uint32_t architecture)
{
    print_part(architecture, SCMP_ACT_ERRNO(EPERM), server_refused_rows, COUNT_OF(server_refused_rows));
    print_part(architecture, SCMP_ACT_ALLOW, server_rows, COUNT_OF(server_rows));
    scmp_filter_ctx filter = begin(architecture, SCMP_ACT_ERRNO(ENOSYS));
    allow_rows(filter, architecture, command_rows, COUNT_OF(command_rows), FILTER_TRAP_SIGNALS);
    print_steps(filter);
}

static void print_filter(uint32_t architecture, unsigned number)
{
    printf("static struct sock_filter filter_%u[] = {\n", number);
    if (number == FILTER_SHARING_SUPERVISOR)
        print_part(architecture, SCMP_ACT_ALLOW, sharing_supervisor_rows, COUNT_OF(sharing_supervisor_rows));
    if (number == FILTER_SUPERVISOR || number == FILTER_SHARING_SUPERVISOR)
        print_own_filter(architecture, supervisor_rows, COUNT_OF(supervisor_rows));
    else if (number == FILTER_BROKER)
        print_own_filter(architecture, broker_rows, COUNT_OF(broker_rows));
    else if (number == FILTER_SERVER)
        print_server_filter(architecture);
    else
        print_command_filter(architecture, number);
    printf("};\n");
}

/* The kernel refuses the empty program that stands for any other. */
static bool is_used(unsigned number)
{
    return !(number & FILTER_PERMIT_CONTAINED) || !(number & FILTER_PERMIT_MOST);
}

int main(void)
{
    /* The machine that builds need not have the kernel that runs. */
    require(seccomp_api_set(5), "seccomp_api_set");
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        printf("#%s defined(%s)\n", i ? "elif" : "if", architectures[i].macro);
        for (unsigned number = 0; number < FILTER_COUNT; number++)
            if (is_used(number))
                print_filter(architectures[i].token, number);
    }
    printf("#else\n#error Stockade confines only x86-64 and aarch64\n#endif\n");
    printf("static const struct sock_fprog filters[] = {\n");
    for (unsigned number = 0; number < FILTER_COUNT; number++)
        if (is_used(number))
            printf("    [%u] = {COUNT_OF(filter_%u), filter_%u},\n", number, number, number);
    printf("};\n");
    return fflush(stdout) != 0;
}
