/* A manifest, and on the next line a model's arguments for each of its tools. */
#include "fuzz/fuzz.h"

#include "agent/chat.h"
#include "agent/parameter.h"
#include "agent/tool_call.h"
#include "agent/tool_manifest.h"
#include "base/path.h"
#include "base/str.h"

#include <string.h>

static void try_tool(const json_t *tool, const char *arguments)
{
    struct error err;
    auto_json json_t *words = tool_call_read_arguments(tool, arguments, &err);
    const char *name;
    json_t *parameter;
    json_object_foreach (words ? json_object_get(tool, "args") : NULL, name, parameter) {
        const char *word = json_text(words, name);
        FUZZ_REQUIRE(word && (!parameter_is(parameter, "path") || (path_stays_inside(word) && *word != '-')));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_free char *text = str_copy_n((const char *)data, size);
    const size_t length = strcspn(text, "\n");
    auto_json json_t *manifest = json_loadb(text, length, JSON_REJECT_DUPLICATES, NULL);
    if (!manifest || !tool_manifest_check(manifest, &err))
        return 0;
    const json_t *tools = json_object_get(manifest, "tools"), *tool;
    auto_json json_t *request = chat_begin("m", tools, json_text(manifest, "instructions"), "p");
    FUZZ_REQUIRE(json_array_size(json_object_get(request, "tools")) == json_array_size(tools));
    size_t index;
    json_array_foreach (tools, index, tool)
        try_tool(tool, text + length);
    return 0;
}
