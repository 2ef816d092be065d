#include "support/unit.h"

#include "base/str.h"
#include "call/approval.h"
#include "call/invocation_state.h"
#include "call/prepared.h"

struct scene {
    struct invocation invocation;
    struct call call;
    char input_hash[2];
};

static enum approval_decision approve(const json_t *prepared, const struct receipt *receipt, void *context)
{
    (void)prepared;
    (void)receipt;
    (void)context;
    return APPROVAL_APPROVED;
}

static const struct approver approver = {.ask = approve};

static void scene_free(struct scene *scene)
{
    free(scene->invocation.id);
    call_free(&scene->call);
}

static struct scene scene_new(void)
{
    struct scene scene = {.invocation.id = str_copy("one"),
                          .invocation.host.tier = "landlock",
                          .call = {.label = str_copy("tool"), .cwd = str_copy("/p"), .ask = true},
                          .input_hash = "a"};
    strv_add(&call_add_step(&scene.call, "run")->argv, "sum");
    strv_add(&scene.call.env, "TOKEN=first-secret");
    strv_add(&scene.call.secrets, "first-secret");
    strv_add(&scene.call.secrets, "other-secret");
    return scene;
}

static json_t *describe(const struct scene *scene)
{
    auto_json json_t *inputs = json_pack("[{ss}]", "sha256", scene->input_hash);
    return prepared_call(&scene->invocation, &scene->call, inputs);
}

enum change {
    ARGUMENT,
    SECRET,
    MANIFEST,
    PRINCIPAL,
    RUN,
    TURN,
    TIER,
    POOL,
    INPUT,
    OUTPUT,
    PATH,
    HOST,
    LIMIT,
    NOTHING,
};

static void apply(struct scene *scene, enum change change)
{
    struct call *call = &scene->call;
    if (change == ARGUMENT)
        strv_add(&call->steps[0].argv, "");
    if (change == SECRET)
        strv_setenv(&call->env, "TOKEN", "other-secret");
    if (change == MANIFEST)
        call->subject = json_pack("{ss}", "manifest", "replaced");
    if (change == OUTPUT)
        strv_add(&call->outputs, "out");
    if (change == PATH)
        jail_plan_add(&call->plan, JAIL_WRITE, "/p");
    if (change == HOST)
        strv_add(&call->plan.network.user_hosts, "example.test");
    scene->invocation.key.secret[0] = change == PRINCIPAL;
    scene->invocation.id[0] = change == RUN ? 'x' : 'o';
    scene->invocation.host.tier = change == TIER ? "full" : "landlock";
    scene->invocation.settings.workers = change == POOL;
    scene->input_hash[0] = change == INPUT ? 'b' : 'a';
    call->turn = change == TURN;
    call->plan.limits.seconds = change == LIMIT;
}

UNIT_TEST(a_receipt_is_void_once_anything_about_the_call_differs)
{
    for (enum change change = 0; change <= NOTHING; change++) {
        AUTO(scene_free) struct scene scene = scene_new();
        auto_json json_t *shown = describe(&scene);
        struct receipt receipt = approval_ask(&approver, shown, 60);
        apply(&scene, change);
        auto_json json_t *now = describe(&scene);
        struct error err = {0};
        assert_int_equal(approval_redeem(&receipt, now, &err), change == NOTHING);
        unit_assert_contains(err.text, change == NOTHING ? "" : "has changed");
    }
}

UNIT_TEST(a_receipt_is_void_once_used_or_expired_or_if_nobody_was_asked)
{
    auto_json json_t *prepared = json_object();
    struct error err;
    struct receipt receipt = approval_ask(&approver, prepared, 60);
    assert_true(approval_redeem(&receipt, prepared, &err));
    assert_false(approval_redeem(&receipt, prepared, &err));
    unit_assert_contains(err.text, "already used");

    struct receipt late = approval_ask(&approver, prepared, 0);
    assert_string_not_equal(late.id, receipt.id);
    assert_false(approval_redeem(&late, prepared, &err));
    unit_assert_contains(err.text, "expired");

    struct receipt unasked = approval_ask(NULL, prepared, 60);
    assert_false(approval_redeem(&unasked, prepared, &err));
    assert_int_equal(err.kind, ERROR_REFUSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_receipt_is_void_once_anything_about_the_call_differs),
        cmocka_unit_test(a_receipt_is_void_once_used_or_expired_or_if_nobody_was_asked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
