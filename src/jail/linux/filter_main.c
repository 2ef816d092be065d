/* Run by the build: prints the rows of filter_table.h as C source for filter.c, one BPF program a variant. */
#include "base/auto.h"
#include "jail/linux/filter_table.h"

#include <linux/filter.h>
#include <seccomp.h>
#include <stdio.h>
#include <string.h>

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
                compared[count] =
                    (struct scmp_arg_cmp){tests[count].argument, SCMP_CMP_MASKED_EQ, tests[count].mask,
                                          tests[count].values[chosen[count]]};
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

static void print_filter(uint32_t architecture, unsigned options)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_NOTIFY);
    require(filter ? 0 : -ENOMEM, "seccomp_init");
    require(seccomp_arch_remove(filter, SCMP_ARCH_NATIVE), "architecture");
    require(seccomp_arch_add(filter, architecture), "architecture");
    require(seccomp_attr_set(filter, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS)), "other ABIs");
    require(seccomp_attr_set(filter, SCMP_FLTATR_CTL_OPTIMIZE, 2), "binary search");
    add_row(filter, architecture, SCMP_ACT_ERRNO(ENOSYS), &(struct filter_row){.calls = filter_absent});
    for (size_t i = 0; i < COUNT_OF(filter_rows); i++)
        if (!(filter_rows[i].unless & options))
            add_row(filter, architecture, SCMP_ACT_ALLOW, &filter_rows[i]);

    FILE *program = tmpfile();
    require(program ? seccomp_export_bpf(filter, fileno(program)) : -EIO, "export");
    rewind(program);
    printf("static struct sock_filter filter_%u[] = {\n", options);
    for (struct sock_filter step; fread(&step, sizeof step, 1, program) == 1;)
        printf("    {%#x, %u, %u, %#x},\n", step.code, step.jt, step.jf, step.k);
    printf("};\n");
    fclose(program);
    seccomp_release(filter);
}

int main(void)
{
    /* The machine that builds need not have the kernel that runs. */
    require(seccomp_api_set(5), "seccomp_api_set");
    for (size_t i = 0; i < COUNT_OF(architectures); i++) {
        printf("#%s defined(%s)\n", i ? "elif" : "if", architectures[i].macro);
        for (unsigned options = 0; options < FILTER_VARIANTS; options++)
            print_filter(architectures[i].token, options);
    }
    printf("#else\n#error Stockade confines only x86-64 and aarch64\n#endif\n");
    printf("static const struct sock_fprog filters[] = {\n");
    for (unsigned options = 0; options < FILTER_VARIANTS; options++)
        printf("    {COUNT_OF(filter_%u), filter_%u},\n", options, options);
    printf("};\n");
    return fflush(stdout) != 0;
}
