#include "measure/origins/stand_ins.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "egress/loopback.h"
#include "jail/server.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "os/process.h"
#include "policy/shape.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

struct stand_ins {
    struct gate_diversion diversion;
    json_t *variables, *unpin;
    char *dir;       /* the server's code, its key and the routes */
    char *authority; /* the certificate that scripts trust */
    pid_t server;
    int log; /* the server's output, read up to the last request that was taken */
};

static const struct {
    const char *name, *text;
} server_files[] = {
#include "origin_server.inc"
};

static const char *const trust_variables[] = {"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "CURL_CA_BUNDLE",
                                              "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO"};

static void add_command(const struct stand_ins *stand_ins, const char *node, const char *script,
                        struct strv *argv)
{
    strv_add(argv, node);
    /* Node passes over a missing file, but stops at its usual one if it may not read that. */
    strv_take(argv, str_format("--openssl-config=%s/none", stand_ins->dir));
    strv_take(argv, path_join(stand_ins->dir, script));
    strv_add(argv, stand_ins->dir);
}

/* No script has run yet, and nothing here is a package's. */
static bool prepare(const struct stand_ins *stand_ins, const json_t *fixture,
                    const struct toolchain *toolchain, struct error *err)
{
    auto_free char *routes = path_join(stand_ins->dir, "origins.json"),
                   *made = path_join(stand_ins->dir, "ca.pem");
    if (!dir_make_all(stand_ins->dir, 0700, err) ||
        !json_write(routes, json_object_get(fixture, "origins"), JSON_COMPACT, FILE_UNSYNCED, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(server_files); i++) {
        auto_free char *path = path_join(stand_ins->dir, server_files[i].name);
        if (!file_replace(path, server_files[i].text, strlen(server_files[i].text), 0600, FILE_UNSYNCED, err))
            return false;
    }
    auto_strv struct strv argv = {0}, env = {0};
    auto_buffer struct buffer errors = {0};
    auto_free char *path = strv_join(&toolchain->path, ":");
    strv_setenv(&env, "PATH", path);
    add_command(stand_ins, toolchain->node, "prepare.js", &argv);
    int status;
    if (!process_run(&(struct process){.argv = &argv, .env = &env, .errors = &errors}, &status, err))
        return false;
    if (status != 0)
        return error_set(err, "prepare the stand-ins: %.*s", (int)strcspn(buffer_text(&errors), "\n"),
                         buffer_text(&errors));
    return rename(made, stand_ins->authority) == 0 || error_errno(err, "move %s", made);
}

/* Connections wait in the listeners' queues until the server is ready. */
static bool start_server(struct stand_ins *stand_ins, const struct toolchain *toolchain, struct error *err)
{
    auto_free char *log = path_join(stand_ins->dir, "requests");
    auto_fd int output = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    auto_fd int http = loopback_listen(AF_INET, &stand_ins->diversion.http_port);
    auto_fd int https = loopback_listen(AF_INET, &stand_ins->diversion.https_port);
    if (output < 0 || http < 0 || https < 0 || (stand_ins->log = open(log, O_RDONLY | O_CLOEXEC)) < 0)
        return error_errno(err, "serve the stand-ins on the loopback");
    auto_strv struct strv argv = {0}, readable = {0};
    add_command(stand_ins, toolchain->node, "serve.js", &argv);
    strv_add_all(&readable, &toolchain->readable);
    strv_add(&readable, stand_ins->dir);
    stand_ins->server =
        jail_server_start(&(struct jail_server){&argv, &readable, output, {http, https}}, err);
    return stand_ins->server > 0;
}

struct stand_ins *stand_ins_start(const json_t *fixture, const struct testbed *testbed,
                                  const struct toolchain *toolchain, struct error *err)
{
    auto_stand_ins struct stand_ins *stand_ins = mem_alloc(1, sizeof *stand_ins);
    *stand_ins = (struct stand_ins){.variables = json_incref(json_object_get(fixture, "variables")),
                                    .unpin = json_incref(json_object_get(fixture, "unpin")),
                                    .dir = path_join(testbed->top.path, "origins"),
                                    .authority = path_join(testbed->top.path, "ca.pem"),
                                    .log = -1};
    shape_list_keys(json_object_get(fixture, "origins"), &stand_ins->diversion.hosts);
    strv_sort_unique(&stand_ins->diversion.hosts);
    if (!toolchain->node) {
        error_set(err, "stand-in origins need Node, and there is none in PATH");
        return NULL;
    }
    if (!prepare(stand_ins, fixture, toolchain, err) || !start_server(stand_ins, toolchain, err))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(trust_variables); i++)
        setenv(trust_variables[i], stand_ins->authority, 1);
    return TAKE(stand_ins);
}

bool stand_ins_unpin(const struct stand_ins *stand_ins, const char *package_dir, struct error *err)
{
    if (!json_array_size(stand_ins->unpin))
        return true;
    auto_free char *path = path_join(package_dir, "package.json");
    auto_json json_t *manifest = json_read(path, 0, err);
    size_t index;
    const json_t *key;
    json_array_foreach (stand_ins->unpin, index, key)
        json_object_del(manifest, json_string_value(key));
    return manifest && json_write(path, manifest, JSON_INDENT(2), FILE_UNSYNCED, err);
}

void stand_ins_apply(const struct stand_ins *stand_ins, struct call *call)
{
    call->plan.network.diversion = &stand_ins->diversion;
    jail_plan_add(&call->plan, JAIL_FORBID, stand_ins->dir);
    /* Some clients prefer npm's certificates. */
    if (strv_getenv(&call->env, "npm_config_cafile"))
        strv_setenv(&call->env, "npm_config_cafile", stand_ins->authority);
    const char *name;
    json_t *value;
    json_object_foreach (stand_ins->variables, name, value)
        strv_setenv(&call->env, name, json_string_value(value));
}

json_t *stand_ins_take_requests(struct stand_ins *stand_ins, struct error *err)
{
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    auto_json json_t *requests = json_array();
    if (stand_ins->server > 0 && waitpid(stand_ins->server, NULL, WNOHANG) != 0)
        stand_ins->server = 0;
    if (!file_read_fd(stand_ins->log, JAIL_SERVER_MOST_OUTPUT, &text)) {
        error_errno(err, "read the stand-ins' log");
        return NULL;
    }
    strv_split(&lines, buffer_text(&text), '\n');
    strv_foreach (line, &lines) {
        auto_json json_t *request = json_loads(line, 0, NULL);
        if (!request || json_unpack_ex(request, NULL, JSON_VALIDATE_ONLY, "{ss ss ss si sb !}", "method",
                                       "host", "url", "status", "described") < 0) {
            error_set(err, "the stand-ins' server failed: %.200s", line);
            return NULL;
        }
        json_array_append(requests, request);
    }
    if (stand_ins->server > 0)
        return TAKE(requests);
    error_set(err, "the stand-ins' server has ended");
    return NULL;
}

json_t *stand_ins_describe(const struct stand_ins *stand_ins)
{
    return json_pack("{so sO sO}", "hosts", json_from_strv(&stand_ins->diversion.hosts), "variables",
                     stand_ins->variables, "unpin", stand_ins->unpin);
}

void stand_ins_free(struct stand_ins **stand_ins)
{
    struct stand_ins *self = TAKE(*stand_ins);
    if (!self)
        return;
    if (self->server > 0 && kill(self->server, SIGKILL) == 0)
        TEMP_FAILURE_RETRY(waitpid(self->server, NULL, 0));
    fd_close(&self->log);
    strv_free(&self->diversion.hosts);
    json_decref(self->variables);
    json_decref(self->unpin);
    free(self->dir);
    free(self->authority);
    free(self);
}
