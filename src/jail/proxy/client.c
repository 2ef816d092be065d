#include "jail/proxy/client.h"

#include "base/node_options.h"
#include "base/path.h"
#include "base/str.h"
#include "egress/proxy_request.h"
#include "os/dir.h"
#include "os/file.h"

#include <sodium.h>

static const char preload[] =
#include "proxy_preload.inc"
    ;

/* Each gets the proxy's URL. Yarn 2 and later refuse to start if there is a YARN_PROXY. */
static const char *const url_variables[] = {
    "http_proxy",      "HTTP_PROXY",       "https_proxy",      "HTTPS_PROXY",
    "all_proxy",       "ALL_PROXY",        "npm_config_proxy", "npm_config_https_proxy",
    "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY", "CARGO_HTTP_PROXY",
};

/* No host is reached otherwise, and git need not be challenged before it shows the token. */
static const char *const settings[] = {
    "no_proxy=", "NO_PROXY=", "npm_config_noproxy=", "GIT_HTTP_PROXY_AUTHMETHOD=basic"};

static void add_variables(const struct jail_proxy *proxy, struct strv *env)
{
    auto_strv struct strv added = {0};
    for (size_t i = 0; i < COUNT_OF(url_variables); i++)
        strv_addf(&added, "%s=http://" PROXY_REQUEST_USER ":%s@127.0.0.1:%u", url_variables[i], proxy->token,
                  proxy->port);
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        strv_add(&added, settings[i]);
    strv_foreach (entry, &added)
        strv_putenv(env, entry);
    /* For the preload. */
    auto_free char *all = strv_join(&added, " ");
    strv_setenv(env, "STOCKADE_PROXY", all);
}

bool proxy_client_prepare(const char *scratch, uint16_t port, struct jail_plan *plan, struct strv *env,
                          struct error *err)
{
    struct jail_proxy *proxy = &plan->network.proxy;
    unsigned char secret[sizeof proxy->token / 2];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(proxy->token, sizeof proxy->token, secret, sizeof secret);
    proxy->port = port;

    auto_free char *dir = path_join(scratch, "jail"), *path = path_join(dir, "proxy.cjs");
    if (!dir_make_all(dir, 0700, err) ||
        !file_replace(path, preload, sizeof preload - 1, 0400, FILE_UNSYNCED, err))
        return false;
    jail_plan_add(plan, JAIL_READ, path);
    add_variables(proxy, env);
    node_options_require(env, path);
    return true;
}
