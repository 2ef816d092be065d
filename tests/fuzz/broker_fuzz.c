/* A rogue supervisor's requests, each as a string of base/wire.h: the broker keeps to the rules. */
#include "fuzz/jail_scene.h"
#include "jail/linux/broker/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_jail_scene struct jail_scene scene;
    jail_scene_begin(&scene);
    for (struct wire wire = {data, size, false}; wire.left;) {
        auto_strv struct strv texts = {0};
        struct broker_request request;
        if (!broker_request_read(wire_string(&wire), &request, &texts))
            continue;
        auto_free char *path = jail_scene_path(&scene, request.path);
        auto_free char *other = jail_scene_path(&scene, request.other);
        request.path = path;
        request.other = other;
        request.length %= 4096;
        auto_fd int fd = -1;
        broker_ask(scene.channel[0], &request, &fd);
        if (fd >= 0)
            jail_scene_check_given(&scene, fd);
    }
    return 0;
}
