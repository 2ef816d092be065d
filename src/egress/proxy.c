#include "egress/proxy.h"

#include "base/mem.h"
#include "base/str.h"
#include "egress/address.h"
#include "egress/limits.h"

#include <ctype.h>
#include <sodium.h>
#include <string.h>

enum {
    UNAUTHORIZED = 401, /* what some proxies say to a wrong password */
    PROXY_WANTS_PASSWORD = 407,
};

/* In each list, the first that is set decides. */
static const char *const http_variables[] = {"http_proxy", "HTTP_PROXY", NULL};
static const char *const https_variables[] = {"https_proxy", "HTTPS_PROXY", "npm_config_https_proxy",
                                              "npm_config_proxy", NULL};
static const char *const bypass_variables[] = {"no_proxy", "NO_PROXY", "npm_config_noproxy", NULL};

static const char *first_set(const struct strv *settings, const char *const *names, const char **value)
{
    static const char *const unset[] = {"", "false", "null"};
    for (; *names; names++) {
        *value = getenv(*names);
        if (!*value && settings)
            *value = strv_getenv(settings, *names);
        if (*value && !str_among(*value, unset, COUNT_OF(unset)))
            return *names;
    }
    return NULL;
}

static bool network_covers(char *entry, const struct endpoint *target)
{
    struct address network, address;
    uint64_t bits;
    const char *base = strsep(&entry, "/");
    const unsigned width = strchr(base, ':') ? 128 : 32;
    return address_parse(base, &network) && str_to_number(entry, width, &bits) &&
           address_parse(target->host, &address) &&
           address_is_within(&address, &network, 128 - width + (unsigned)bits);
}

static bool domain_covers(const char *entry, const struct endpoint *target)
{
    struct endpoint domain;
    struct address address;
    entry += strspn(entry, "*.");
    if (!endpoint_parse(entry, strlen(entry), &domain) || (domain.port && domain.port != target->port) ||
        !str_ends(target->host, domain.host))
        return false;
    const size_t before = strlen(target->host) - strlen(domain.host);
    return before == 0 || (target->host[before - 1] == '.' && !address_parse(target->host, &address));
}

bool proxy_is_bypassed(const char *list, const struct endpoint *target)
{
    auto_free char *copy = str_copy(list);
    for (char *rest = copy, *entry; (entry = strsep(&rest, ", \t\r\n"));)
        if (str_equal(entry, "*") ||
            (strchr(entry, '/') ? network_covers(entry, target) : domain_covers(entry, target)))
            return true;
    return false;
}

static char *credentials_of(const char *user, size_t length)
{
    auto_buffer struct buffer plain = {0};
    for (size_t i = 0; i < length; i++) {
        unsigned char byte = (unsigned char)user[i];
        if (byte == '%' && i + 2 < length && sodium_hex2bin(&byte, 1, user + i + 1, 2, NULL, NULL, NULL) == 0)
            i += 2;
        else
            byte = (unsigned char)user[i];
        buffer_add(&plain, &byte, 1);
    }
    if (!memchr(user, ':', length))
        buffer_adds(&plain, ":");
    const size_t size = sodium_base64_encoded_len(plain.length, sodium_base64_VARIANT_ORIGINAL);
    auto_free char *encoded = mem_alloc(size, 1);
    sodium_bin2base64(encoded, size, (const unsigned char *)plain.data, plain.length,
                      sodium_base64_VARIANT_ORIGINAL);
    return str_format("Proxy-Authorization: Basic %s\r\n", encoded);
}

static bool read_url(const char *value, const struct endpoint *target, struct proxy *proxy, struct error *err)
{
    auto_free char *copy = str_copy(value);
    for (size_t end = strlen(copy); end && isspace((unsigned char)copy[end - 1]);)
        copy[--end] = '\0';
    const char *url = copy + strspn(copy, " \t");
    if (strncasecmp(url, "http://", 7) == 0)
        url += 7;
    else if (strstr(url, "://"))
        return error_set(err, "%s names a kind of proxy that is not supported. Use an http:// proxy",
                         proxy->variable);
    /* The last '@' ends the password, which people write with '/', '#' and '@' unescaped. */
    const char *at = strrchr(url, '@'), *host = at ? at + 1 : url;
    if (!endpoint_parse(host, strcspn(host, "/"), &proxy->endpoint))
        return error_set(err, "%s is not a proxy's URL. Write http://[USER:PASSWORD@]HOST[:PORT]",
                         proxy->variable);
    if (!proxy->endpoint.port)
        proxy->endpoint.port = ENDPOINT_HTTP_PORT;

    const struct endpoint_text authority = endpoint_format(target);
    proxy->credentials = at ? credentials_of(url, (size_t)(at - url)) : NULL;
    buffer_addf(&proxy->request, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n%s\r\n", authority.text, authority.text,
                at ? proxy->credentials : "");
    return true;
}

bool proxy_choose(const struct strv *settings, const struct endpoint *target, struct proxy *proxy,
                  struct error *err)
{
    const char *value = NULL;
    *proxy = (struct proxy){0};
    if (first_set(settings, bypass_variables, &value) && proxy_is_bypassed(value, target))
        return true;
    if (target->port == ENDPOINT_HTTP_PORT)
        proxy->variable = first_set(settings, http_variables, &value);
    if (!proxy->variable)
        proxy->variable = first_set(settings, https_variables, &value);
    return !proxy->variable || read_url(value, target, proxy, err);
}

void proxy_free(struct proxy *proxy)
{
    free(TAKE(proxy->credentials));
    buffer_free(&proxy->request);
}

int proxy_read_answer(const char *bytes, size_t length, size_t *head_length)
{
    static const char shape[] = "HTTP/1.# ###";
    int status = 0;
    for (size_t i = 0; i < length && i < EGRESS_MOST_HEADER; i++) {
        if (i < strlen(shape)) {
            if (shape[i] == '#' ? !isdigit((unsigned char)bytes[i]) : bytes[i] != shape[i])
                return -1;
            status = shape[i] == '#' ? status * 10 + (bytes[i] - '0') : 0;
        } else if (bytes[i] == '\n' && bytes[i - (bytes[i - 1] == '\r' ? 2 : 1)] == '\n') {
            *head_length = i + 1;
            return status ? status : -1;
        }
    }
    return length < EGRESS_MOST_HEADER ? 0 : -1;
}

bool proxy_explain(int status, struct error *err)
{
    if (status < 0)
        return error_set(err, "its answer is not HTTP, or is too long");
    if (status == UNAUTHORIZED || status == PROXY_WANTS_PASSWORD)
        return error_set(err, "it answered %d. Check the user and the password", status);
    return error_set(err, "it answered %d to CONNECT", status);
}
