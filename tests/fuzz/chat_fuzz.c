/* Any bytes as a provider's reply. One that is accepted can be answered and sent back. */
#include "fuzz/fuzz.h"

#include "agent/chat.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_chat_reply struct chat_reply reply;
    free(chat_error_message((const char *)data, size));
    if (!chat_parse((const char *)data, size, &reply, &err))
        return 0;
    auto_json json_t *request = chat_begin("m", NULL, NULL, "p"), *result = json_object();
    chat_add_reply(request, &reply);
    size_t index;
    const json_t *call;
    json_array_foreach (json_object_get(reply.message, "tool_calls"), index, call) {
        const json_t *function = json_object_get(call, "function");
        FUZZ_REQUIRE(json_text(call, "id") && json_text(function, "name") &&
                     json_text(function, "arguments"));
        chat_add_result(request, call, result);
    }
    free(chat_body(request, 1));
    return 0;
}
