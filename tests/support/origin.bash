# Web servers (origin.js) that stand in for real hosts, with a certificate authority of their own.
#
#   origin_start HOST[=ADDRESS]...   in setup or setup_file. Each name leads to the servers: at $ORIGIN_PUBLIC,
#                                    which a catalog's grant may reach, unless an address is given
#   origin_stand_ins [FIXTURE...]    in its place: the origins that the built-in fixtures and these describe. Then
#                                    the log's lines are JSON, and origin_file, _redirect and _login do nothing
#   origin_trust                     after common_setup: a copy of the CA in $HOME, named to the usual clients
#   origin_stop                      in teardown or teardown_file
#   origin_file HOST/PATH            serves standard input there; as DIR/.any, for all else below DIR
#   origin_redirect FROM TO          two prefixes of HOST/PATH
#   origin_login HOST TOKEN          the host refuses a request without it
#   origin_requests, origin_forget   print, and empty, the log of each HOST/PATH that was asked for

export ORIGIN_PUBLIC=203.0.113.1

origin_start() {
    local host names=()
    _origin_new
    for host; do
        [[ $host == *=* ]] || host+="=$ORIGIN_PUBLIC"
        echo "${host#*=} ${host%=*}" >>"$TEST_HOSTS"
        names+=("DNS:${host%=*}")
    done
    _origin_certificate ca-key.pem ca.pem -subj /CN=test-ca -addext keyUsage=keyCertSign
    _origin_certificate key.pem cert.pem -subj /CN=test-origin -CA "$ORIGIN/ca.pem" -CAkey "$ORIGIN/ca-key.pem" \
        -addext basicConstraints=CA:FALSE \
        -addext "subjectAltName=$(printf '%s,' "${names[@]}")DNS:localhost,IP:127.0.0.1,IP:::1,IP:$ORIGIN_PUBLIC"
    touch "$ORIGIN/redirects" "$ORIGIN/requests"
    _origin_serve "${BASH_SOURCE[0]%/*}/origin.js" "$ORIGIN"
}

origin_stand_ins() {
    _origin_new
    _origin_serve "$REPO/scripts/stand-ins.js" "$ORIGIN" "$ORIGIN_PUBLIC" "$@" || return
    sed "s/^/$ORIGIN_PUBLIC /" "$ORIGIN/hosts" >>"$TEST_HOSTS"
}

origin_trust() {
    local ca=$HOME/test-ca.pem
    cp "$ORIGIN/ca.pem" "$ca"
    export NODE_EXTRA_CA_CERTS=$ca SSL_CERT_FILE=$ca CURL_CA_BUNDLE=$ca GIT_SSL_CAINFO=$ca
}

origin_stop() {
    [[ -n ${ORIGIN_PID:-} ]] || return 0
    cat "$ORIGIN/hosts.before" >"$TEST_HOSTS"
    kill "$ORIGIN_PID"
    wait "$ORIGIN_PID" 2>/dev/null || true
}

origin_file() {
    mkdir -p "$ORIGIN/files/${1%/*}"
    cat >"$ORIGIN/files/$1"
}

origin_redirect() {
    echo "$1 $2" >>"$ORIGIN/redirects"
}

origin_login() {
    mkdir -p "$ORIGIN/logins"
    printf %s "$2" >"$ORIGIN/logins/$1"
}

origin_requests() {
    cat "$ORIGIN/requests"
}

origin_forget() {
    : >"$ORIGIN/requests"
}

_origin_new() {
    ORIGIN=$(mktemp -d "${BATS_TEST_TMPDIR:-${BATS_FILE_TMPDIR:-$TMPDIR}}/origin.XXXXXX")
    cp "$TEST_HOSTS" "$ORIGIN/hosts.before"
}

# _origin_serve SCRIPT ARGUMENT...
_origin_serve() {
    node "$@" >"$ORIGIN/log" 2>&1 3>&- &
    ORIGIN_PID=$!
    export ORIGIN ORIGIN_PID
    until [[ -e $ORIGIN/ready ]]; do
        kill -0 "$ORIGIN_PID" || { cat "$ORIGIN/log" >&2 && return 1; }
        sleep 0.02
    done
}

# _origin_certificate KEY CERTIFICATE OPTION...
_origin_certificate() {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2 -keyout "$ORIGIN/$1" \
        -out "$ORIGIN/$2" "${@:3}" 2>"$ORIGIN/log" || { cat "$ORIGIN/log" >&2 && return 1; }
}
