#!/bin/sh
# The npm package's bin, until its first run. That puts this processor's program in its place, which is
# otherwise the job of an install script.
self=$(readlink -f "$0") system=$(uname -s | tr '[:upper:]' '[:lower:]') machine=$(uname -m)
native=$self-$system-$machine
if [ "$system" != linux ] && [ "$system" != darwin ]; then
    echo "stockade: there is no jail for $system. Stockade runs on Linux, which WSL 2 is, and on macOS" >&2
    exit 4
fi
if [ ! -x "$native" ]; then
    echo "stockade: this package has no program for $machine on $system. Build Stockade from source" >&2
    exit 4
fi
# Where a manager made a wrapper and no link, as pnpm does, the wrapper will go on handing this file to sh.
if [ -L "$0" ] && ln "$native" "$self.$$" 2>/dev/null; then
    mv -f "$self.$$" "$self" && exec "$self" "$@"
    rm -f "$self.$$"
fi
exec "$native" "$@"
