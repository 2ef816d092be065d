#include "journal/key.h"

#include "base/base64.h"
#include "base/path.h"
#include "base/str.h"
#include "base/wire.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <sodium.h>
#include <string.h>
#include <sys/file.h>

enum {
    MOST_FILE_BYTES = 64 << 10,
    SEED_BYTES = crypto_sign_SEEDBYTES,
    CIPHER_BLOCK = 8,
};

static const char openssh_label[] = "OPENSSH PRIVATE KEY";
static const char openssh_magic[] = "openssh-key-v1";
/* RFC 8410: the DER that stands before an Ed25519 seed. */
static const unsigned char pkcs8_prefix[] = {0x30, 0x2e, 0x02, 0x01, 0x00, 0x30, 0x05, 0x06,
                                             0x03, 0x2b, 0x65, 0x70, 0x04, 0x22, 0x04, 0x20};

static const unsigned char *openssh_seed(struct wire file, bool *encrypted)
{
    const struct wire magic = wire_take(&file, sizeof openssh_magic);
    if (magic.broken || memcmp(magic.at, openssh_magic, sizeof openssh_magic) != 0)
        return NULL;
    *encrypted = !wire_expect(&file, "none");
    wire_expect(&file, "none");
    wire_string(&file); /* the options for deriving a cipher's key */
    if (wire_number(&file, 4) != 1)
        return NULL;
    wire_string(&file); /* the public key */
    struct wire private = wire_string(&file);
    wire_take(&private, 2 * sizeof(uint32_t)); /* the check numbers */
    wire_expect(&private, KEY_TYPE);
    wire_fixed(&private, crypto_sign_PUBLICKEYBYTES);
    return wire_fixed(&private, crypto_sign_SECRETKEYBYTES);
}

static const unsigned char *pkcs8_seed(struct wire file)
{
    const struct wire prefix = wire_take(&file, sizeof pkcs8_prefix), seed = wire_take(&file, SEED_BYTES);
    return !seed.broken && memcmp(prefix.at, pkcs8_prefix, sizeof pkcs8_prefix) == 0 ? seed.at : NULL;
}

static void buffer_wipe(struct buffer *buffer)
{
    if (buffer->data)
        sodium_memzero(buffer->data, buffer->length);
    buffer_free(buffer);
}

bool key_parse(const char *name, const char *text, struct key *key, struct error *err)
{
    AUTO(buffer_wipe) struct buffer bytes = {0};
    const unsigned char *seed = NULL;
    bool encrypted = strstr(text, "ENCRYPTED PRIVATE KEY") != NULL;
    if (base64_unarmour(openssh_label, text, &bytes))
        seed = openssh_seed(wire_of(&bytes), &encrypted);
    else if (base64_unarmour("PRIVATE KEY", text, &bytes))
        seed = pkcs8_seed(wire_of(&bytes));
    if (!seed)
        return error_input(err, "%s: %s. To make a key: ssh-keygen -t ed25519 -N '' -f FILE", name,
                           encrypted ? "the key has a passphrase, which Stockade cannot ask for"
                                     : "not an Ed25519 private key");
    crypto_sign_seed_keypair(key->public.bytes, key->secret, seed);
    return true;
}

static bool read_text(const char *path, struct buffer *text, struct error *err)
{
    auto_fd int fd = open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC); /* it may be a pipe: <(command) */
    if (fd < 0 || !file_read_fd(fd, MOST_FILE_BYTES, text))
        return error_of(err, ERROR_INPUT, errno, "read the key %s", path);
    return strlen(buffer_text(text)) == text->length ||
           error_input(err, "%s: not a key, or saved as UTF-16. Save it as UTF-8", path);
}

bool key_read(const char *path, struct key *key, struct error *err)
{
    AUTO(buffer_wipe) struct buffer text = {0};
    return read_text(path, &text, err) && key_parse(path, buffer_text(&text), key, err);
}

static char *new_key_text(void)
{
    auto_key struct key key;
    unsigned char seed[SEED_BYTES];
    if (getentropy(seed, sizeof seed) < 0)
        abort();
    crypto_sign_seed_keypair(key.public.bytes, key.secret, seed);
    sodium_memzero(seed, sizeof seed);

    AUTO(buffer_wipe) struct buffer private = {0}, file = {0}, public = {0};
    key_public_blob(&key.public, &public);
    wire_add_number(&private, 0, 4);
    wire_add_number(&private, 0, 4);
    buffer_add(&private, public.data, public.length);
    wire_add_string(&private, key.secret, sizeof key.secret);
    wire_add_text(&private, "stockade");
    for (unsigned char padding = 1; private.length % CIPHER_BLOCK; padding++)
        buffer_add(&private, &padding, 1);

    buffer_add(&file, openssh_magic, sizeof openssh_magic);
    wire_add_text(&file, "none");
    wire_add_text(&file, "none");
    wire_add_text(&file, "");
    wire_add_number(&file, 1, 4);
    wire_add_string(&file, public.data, public.length);
    wire_add_string(&file, private.data, private.length);
    return base64_armour(openssh_label, &file);
}

/* Locks the directory, so that only one of several processes makes the key. */
static bool make_key_file(const char *path, struct error *err)
{
    auto_free char *parent = path_parent(path);
    if (!dir_make_all(parent, 0700, err))
        return false;
    auto_fd int dir = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (dir < 0 || flock(dir, LOCK_EX) < 0)
        return error_errno(err, "lock %s", parent);
    if (path_exists(path))
        return true;
    auto_free char *text = new_key_text();
    const bool made = file_replace(path, text, strlen(text), 0600, FILE_SYNCED, err);
    sodium_memzero(text, strlen(text));
    return made;
}

bool key_read_or_make(const char *path, struct key *key, struct error *err)
{
    return key_read(path, key, err) ||
           (err->code == ENOENT && make_key_file(path, err) && key_read(path, key, err));
}

void key_wipe(struct key *key)
{
    sodium_memzero(key, sizeof *key);
}

void key_public_blob(const struct public_key *key, struct buffer *blob)
{
    wire_add_text(blob, KEY_TYPE);
    wire_add_string(blob, key->bytes, sizeof key->bytes);
}

char *key_public_text(const struct public_key *key)
{
    auto_buffer struct buffer blob = {0};
    key_public_blob(key, &blob);
    auto_free char *encoded = base64_encode(blob.data, blob.length);
    return str_format(KEY_TYPE " %s", encoded);
}

bool key_parse_public(const char *name, const char *text, struct public_key *key, struct error *err)
{
    if (strstr(text, "PRIVATE KEY-----"))
        return error_input(err, "%s: this is a private key. Give the public one, as `stockade key` prints it",
                           name);
    const char *type = strstr(text, KEY_TYPE), *encoded = type ? type + strlen(KEY_TYPE) : "";
    if (strstr(encoded, "\n" KEY_TYPE))
        return error_input(err, "%s: holds several keys. Give the one to trust", name);
    encoded += strspn(encoded, " \t");
    auto_buffer struct buffer blob = {0};
    /* Text that is not base64 leaves no whole key in the blob, which fails below. */
    base64_decode(encoded, strcspn(encoded, " \t\r\n"), &blob);
    struct wire wire = wire_of(&blob);
    wire_expect(&wire, KEY_TYPE);
    const unsigned char *bytes = wire_fixed(&wire, sizeof key->bytes);
    if (!bytes || wire.left)
        return error_input(err, "%s: not an " KEY_TYPE " public key. `stockade key` prints one", name);
    memcpy(key->bytes, bytes, sizeof key->bytes);
    return true;
}

bool key_read_public(const char *path, struct public_key *key, struct error *err)
{
    auto_buffer struct buffer text = {0};
    return read_text(path, &text, err) && key_parse_public(path, buffer_text(&text), key, err);
}

struct signature key_sign(const struct key *key, const void *bytes, size_t length)
{
    struct signature signature;
    crypto_sign_detached(signature.bytes, NULL, bytes, length, key->secret);
    return signature;
}

bool key_verify(const struct public_key *key, const struct signature *signature, const void *bytes,
                size_t length)
{
    return crypto_sign_verify_detached(signature->bytes, bytes, length, key->bytes) == 0;
}

struct hash key_digest(const struct key *key, const struct buffer *bytes)
{
    unsigned char digest[crypto_auth_hmacsha256_BYTES];
    crypto_auth_hmacsha256(digest, wire_of(bytes).at, bytes->length, key->secret);
    struct hash hash;
    sodium_bin2hex(hash.hex, sizeof hash.hex, digest, sizeof digest);
    return hash;
}
