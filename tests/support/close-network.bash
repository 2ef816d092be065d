# close_network DIR: as root, in new network and mount namespaces. Only loopback answers, any user may listen on any
# port, and names resolve from DIR/hosts, to which a test adds its own.

close_network() {
    ip link set lo up
    # A range for documentation, which Stockade counts as public: origins of a catalog's hosts listen here.
    ip address add 203.0.113.1/24 dev lo
    echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start
    echo '127.0.0.1 localhost' >"$1/hosts"
    echo 'nameserver 127.0.0.1' >"$1/resolv.conf"
    mount --bind "$1/hosts" /etc/hosts
    mount --bind "$1/resolv.conf" /etc/resolv.conf
}
