#include "cli/output/prompt.h"

#include "base/str.h"
#include "base/text.h"
#include "cli/output/outline.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/terminal.h"

#include <poll.h>
#include <string.h>
#include <termios.h>

/* What matters most stands last, where a long environment cannot scroll it away. */
static void add_question(struct buffer *text, const json_t *prepared, const struct receipt *receipt)
{
    static const char *const last[] = {"cwd", "paths", "network", "inputs", "outputs", "steps", "warnings"};
    auto_json json_t *ordered = json_deep_copy(prepared);
    for (size_t i = 0; i < COUNT_OF(last); i++)
        if (json_object_del(ordered, last[i]) == 0)
            json_object_set(ordered, last[i], json_object_get(prepared, last[i]));
    buffer_adds(text, "\nStockade asks for approval of:\n");
    outline_add(text, ordered, 2);
    buffer_addf(text, "Fingerprint: %s\nAnything but the id refuses. To approve, type %s: ",
                receipt->fingerprint.hex, receipt->id);
}

static enum approval_decision read_answer(int terminal, const struct receipt *receipt)
{
    auto_fd int interrupt = interrupt_open();
    char answer[64];
    for (size_t length = 0; length < sizeof answer; length++) {
        struct pollfd watched[] = {{terminal, POLLIN, 0}, {interrupt, POLLIN, 0}};
        const int64_t left = receipt->deadline - clock_ms();
        if (left <= 0 || TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), (int)left)) == 0)
            return APPROVAL_EXPIRED;
        if (!watched[0].revents || read(terminal, &answer[length], 1) != 1)
            break;
        if (answer[length] != '\n' && answer[length] != '\r')
            continue;
        answer[length] = '\0';
        auto_strv struct strv words = {0};
        strv_split(&words, answer, ' ');
        return words.count == 1 && str_equal(words.items[0], receipt->id) ? APPROVAL_APPROVED
                                                                          : APPROVAL_DENIED;
    }
    return APPROVAL_DENIED;
}

static enum approval_decision ask(const json_t *prepared, const struct receipt *receipt, void *context)
{
    (void)context;
    auto_fd int terminal = terminal_open_ours(0);
    auto_buffer struct buffer text = {0};
    add_question(&text, prepared, receipt);
    if (terminal < 0 || tcflush(terminal, TCIFLUSH) < 0 || !file_write_fd(terminal, text.data, text.length))
        return APPROVAL_UNAVAILABLE;
    const enum approval_decision decision = read_answer(terminal, receipt);
    /* What was typed and not read is not for the command, or the shell. */
    tcflush(terminal, TCIFLUSH);
    if (decision == APPROVAL_EXPIRED || interrupt_pending())
        file_write_fd(terminal, "\n", 1);
    return decision;
}

const struct approver prompt_approver = {.ask = ask};

bool prompt_yes_or_no(const char *question, bool *yes)
{
    auto_fd int terminal = terminal_open_ours(0);
    auto_free char *safe = text_escape(question, strlen(question), TEXT_LINE),
                   *text = str_format("%s [y/N] ", safe);
    char answer[64];
    if (terminal < 0 || !file_write_fd(terminal, text, strlen(text)) ||
        read(terminal, answer, sizeof answer) <= 0)
        return false;
    *yes = answer[0] == 'y' || answer[0] == 'Y';
    return true;
}
