/* The unix sockets that processes hold. */
#pragma once

#include "base/strv.h"

/* Adds each one's path, as it was given to bind(). Another user's may be left out. */
void bound_sockets_list(struct strv *paths);
