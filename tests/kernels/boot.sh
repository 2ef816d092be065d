#!/usr/bin/env bash
# Boots one of Debian's kernels under qemu, with no network device, and runs tests in it.
#
#   tests/kernels/boot.sh PACKAGE [ARGUMENT OF tests/run.sh...]
#
# PACKAGE is a linux-image package, or one that depends on it. With no more arguments, suite.sh says what runs.
# The guest writes to a fresh ext4 disk, and sees this machine's /usr, its Node and .cache/, read-only.
# For linux-image-arm64 it sees Debian 13's packages of arm64.txt as /usr, and builds Stockade itself.
set -euo pipefail
cd "$(dirname "$0")/../.."
here=tests/kernels
PATH=$PWD/.cache/node/bin:$PATH:/usr/sbin

# need PROGRAM PACKAGE
need() {
    command -v "$1" >/dev/null || {
        echo "$1 is missing. Run: apt-get install $2" >&2
        exit 2
    }
}

# fetch PACKAGE: sets $kernel to the directory in which it is unpacked.
fetch() {
    local package
    package=$(apt-cache depends "$1" | awk '$1 == "Depends:" && $2 ~ /^linux-image-/ { print $2 }')
    package=${package:-$1} kernel=.cache/kernels/$package
    [[ ! -d $kernel ]] || return 0
    mkdir -p "$kernel.part"
    (cd "$kernel.part" && apt-get download -qq "$package")
    dpkg-deb --fsys-tarfile "$kernel.part"/*.deb | tar -x -C "$kernel.part" --wildcards \
        '*/vmlinuz*' '*/kernel/fs/*' '*/kernel/net/9p/*' '*/kernel/lib/crc*' '*/crc32c*' '*/virtio*'
    rm "$kernel.part"/*.deb
    mv "$kernel.part" "$kernel"
}

# Nothing of the packages is run, so their alternatives are made here.
fetch_arm64() {
    kernel=.cache/kernels/arm64
    [[ ! -d $kernel ]] || return 0
    rm -rf "$kernel.part"
    mmdebstrap --quiet --variant=extract --arch=arm64 --include="$(xargs <"$here/arm64.txt")" trixie "$kernel.part"
    ln -s mawk "$kernel.part/usr/bin/awk"
    ln -s gcc "$kernel.part/usr/bin/cc"
    mv "$kernel.part" "$kernel"
}

# add_module NAME: puts it in the initramfs, after those that it needs. One that is built in has no file.
add_module() {
    local file need to=$work/initramfs/$1.ko
    file=$(find "$kernel" -name "${1//[-_]/[-_]}.ko*" -print -quit)
    [[ -n $file && ! -e $to ]] || return 0
    xz --decompress --force --stdout "$file" >"$to"
    for need in $(tr '\0' '\n' <"$to" | sed -n 's/^depends=//p' | tr , ' '); do
        add_module "$need"
    done
    echo "$1.ko" >>"$work/initramfs/modules"
}

make_initramfs() {
    local module
    install -D "$busybox" "$work/initramfs/busybox"
    install "$here/init.sh" "$work/initramfs/init"
    for module in virtio_pci virtio_blk crc32c_generic ext4 9pnet_virtio 9p; do
        add_module "$module"
    done
    (cd "$work/initramfs" && find . | busybox cpio -o -H newc 2>/dev/null) >"$work/initramfs.cpio"
}

make_disk() {
    local root=$work/root
    mkdir -p "$root"/{dev,proc,sys,etc,usr,node,cache,repo/build/tests}
    mkdir -m 1777 "$root/tmp"
    ln -s usr/{bin,sbin,lib,lib64} "$root"
    ln -s /cache "$root/repo/.cache"
    cp -a /etc/{passwd,group,nsswitch.conf,ld.so.cache,alternatives,os-release,profile} "$root/etc"
    touch "$root"/etc/{hosts,resolv.conf}
    cp -R Makefile VERSION catalog mk packaging scripts src tests "$root/repo"
    if [[ $usr == /usr ]]; then
        cp build/stockade* "$root/repo/build"
        cp -R build/tests/bin "$root/repo/build/tests"
    fi
    printf '%s\n' "$@" | sed '/^$/d' >"$root/arguments"
    chmod -R a+rX "$root"
    mkfs.ext4 -q -d "$root" "$work/disk" 4G >/dev/null
}

share() {
    shares+=(-virtfs "local,mount_tag=$1,path=$2,security_model=none,readonly=on,multidevs=remap")
}

need busybox busybox-static
need mkfs.ext4 e2fsprogs
need xz xz-utils
if [[ $1 == linux-image-arm64 ]]; then
    need qemu-system-aarch64 qemu-system-arm
    need mmdebstrap mmdebstrap
    fetch_arm64
    usr=$PWD/$kernel/usr busybox=$kernel/usr/bin/busybox node=/usr console=ttyAMA0
    machine=(qemu-system-aarch64 -machine virt -cpu cortex-a72)
else
    need qemu-system-x86_64 qemu-system-x86
    fetch "$1"
    usr=/usr busybox=$(command -v busybox) node=$(node -p 'path.resolve(process.execPath, "../..")') console=ttyS0
    machine=(qemu-system-x86_64 -accel tcg -cpu Nehalem)
    [[ ! -w /dev/kvm ]] || ! grep -qwE 'vmx|svm' /proc/cpuinfo || machine=(qemu-system-x86_64 -accel kvm -cpu host)
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make_initramfs
make_disk "${@:2}"
shares=()
share usr "$usr"
[[ $node != /usr ]] || node=$work/root/node # empty
share node "$node"
share cache "$PWD/.cache"

timeout --foreground 2h "${machine[@]}" -smp "${CPUS:-2}" -m 2G -nodefaults -nic none \
    -display none -serial stdio -no-reboot -kernel "$(find "$kernel" -name 'vmlinuz*' -type f -print -quit)" \
    -initrd "$work/initramfs.cpio" -append "console=$console loglevel=1 panic=-1 mitigations=off" \
    -drive "file=$work/disk,format=raw,if=virtio,cache=unsafe" "${shares[@]}" </dev/null |
    sed -u 's/\r$//' | tee "$work/log"
grep -qx 'all held' "$work/log"
