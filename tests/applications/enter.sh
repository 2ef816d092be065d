#!/usr/bin/env bash
# Runs a command as an ordinary user, in the application of a throw-away world that run.sh has made.
#
#   tests/applications/enter.sh open|closed WORLD COMMAND...
#
# The world's own /home, /opt and /tmp cover the machine's, and nothing that the command starts outlives it. Only a
# download has the network `open`. `closed WORLD bash` is a way to look around after a failure.
set -euo pipefail
network=$1 world=$(realpath "$2")
cd "$(dirname "$0")/../.."
if (($$ != 1)); then
    namespaces=(--mount --pid --fork --mount-proc --kill-child)
    [[ $network == open ]] || namespaces+=(--net)
    exec unshare "${namespaces[@]}" tests/applications/enter.sh "$network" "$world" "${@:3}"
fi
# shellcheck source=../support/close-network.bash
source tests/support/close-network.bash

variables=()
if [[ $network == open ]]; then
    for name in {http,https,no}_proxy {HTTP,HTTPS,NO}_PROXY NODE_EXTRA_CA_CERTS SSL_CERT_FILE; do
        [[ -z ${!name:-} ]] || variables+=("$name=${!name}")
    done
else
    close_network "$world"
    chown --reference "$world/home/user" "$world/hosts"
fi

mkdir -p "$world/opt/stockade"
mount --bind -o ro . "$world/opt/stockade"
cd "$world"
for directory in opt home tmp; do
    mount --no-canonicalize --rbind "$directory" "/$directory"
done
cd /home/user/src/*/

# This shell stays as process 1, which reaps what the command's children leave.
setpriv --reuid "$(stat -c %u .)" --regid "$(stat -c %g .)" --clear-groups env -i "${variables[@]}" \
    HOME=/home/user LANG=C.UTF-8 REPO=/opt/stockade \
    PATH=/opt/bin:/opt/stockade/.cache/node-recent/bin:/usr/local/bin:/usr/bin:/bin "${@:3}" || exit
