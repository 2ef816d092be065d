#include "journal/sshsig.h"

#include "base/base64.h"
#include "base/wire.h"

#include <sodium.h>
#include <string.h>

static const char label[] = "SSH SIGNATURE";

/* What the signed bytes and the signature's file have in common. */
static void add_parameters(struct buffer *out)
{
    wire_add_text(out, SSHSIG_NAMESPACE);
    wire_add_text(out, "");
    wire_add_text(out, "sha512");
}

static void add_signed_bytes(struct buffer *out, const struct buffer *message)
{
    unsigned char digest[crypto_hash_sha512_BYTES];
    crypto_hash_sha512(digest, wire_of(message).at, message->length);
    buffer_adds(out, "SSHSIG");
    add_parameters(out);
    wire_add_string(out, digest, sizeof digest);
}

/* The file, up to the signature's own bytes. */
static void add_heading(struct buffer *out, const struct public_key *key)
{
    auto_buffer struct buffer blob = {0};
    key_public_blob(key, &blob);
    buffer_adds(out, "SSHSIG");
    wire_add_number(out, 1, 4);
    wire_add_string(out, blob.data, blob.length);
    add_parameters(out);
    wire_add_number(out, 2 * sizeof(uint32_t) + strlen(KEY_TYPE) + sizeof(struct signature), 4);
    wire_add_text(out, KEY_TYPE);
    wire_add_number(out, sizeof(struct signature), 4);
}

char *sshsig_sign(const struct key *key, const struct buffer *message)
{
    auto_buffer struct buffer signed_bytes = {0}, file = {0};
    add_signed_bytes(&signed_bytes, message);
    const struct signature signature = key_sign(key, signed_bytes.data, signed_bytes.length);
    add_heading(&file, &key->public);
    buffer_add(&file, signature.bytes, sizeof signature.bytes);
    return base64_armour(label, &file);
}

bool sshsig_verify(const struct public_key *key, const struct buffer *message, const char *armoured,
                   struct error *err)
{
    auto_buffer struct buffer signed_bytes = {0}, heading = {0}, file = {0};
    struct signature signature;
    add_heading(&heading, key);
    if (!base64_unarmour(label, armoured, &file) || file.length != heading.length + sizeof signature.bytes)
        return error_set(err, "not an Ed25519 SSH signature for the namespace " SSHSIG_NAMESPACE);
    /* Armouring the bytes again must give the same text, so that no byte of the file can change unnoticed. */
    auto_free char *again = base64_armour(label, &file);
    if (strcmp(again, armoured) != 0)
        return error_set(err, "the signature's text was altered");
    if (memcmp(file.data, heading.data, heading.length) != 0)
        return error_set(err, "signed with another key, or for another purpose");
    memcpy(signature.bytes, file.data + heading.length, sizeof signature.bytes);
    add_signed_bytes(&signed_bytes, message);
    return key_verify(key, &signature, signed_bytes.data, signed_bytes.length) ||
           error_set(err, "changed since it was signed");
}
