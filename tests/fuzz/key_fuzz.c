/* Any bytes as a key or a signature, bare and in armour: a key that parses signs, and no signature is forged.
 */
#include "fuzz/fuzz.h"

#include "base/base64.h"
#include "base/str.h"
#include "journal/sshsig.h"

static void try_text(const char *text, const struct buffer *message)
{
    struct error err;
    struct key key;
    struct public_key public = {{1}};
    FUZZ_REQUIRE(!sshsig_verify(&public, message, text, &err));
    key_parse_public("k", text, &public, &err);
    if (!key_parse("k", text, &key, &err))
        return;
    auto_free char *signature = sshsig_sign(&key, message);
    auto_free char *line = key_public_text(&key.public);
    FUZZ_REQUIRE(key_parse_public("k", line, &public, &err) &&
                 sshsig_verify(&public, message, signature, &err));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const labels[] = {"OPENSSH PRIVATE KEY", "PRIVATE KEY", "SSH SIGNATURE"};
    auto_buffer struct buffer bytes = {0};
    buffer_add(&bytes, data, size);
    try_text(buffer_text(&bytes), &bytes);
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        auto_free char *armoured = base64_armour(labels[i], &bytes);
        try_text(armoured, &bytes);
    }
    return 0;
}
