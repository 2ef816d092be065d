#!/usr/bin/env bash
# Boots one of Debian's x86-64 kernels under qemu, with no network device, and runs tests in it.
#
#   tests/kernels/boot.sh PACKAGE [ARGUMENT OF tests/run.sh...]
#
# PACKAGE is a linux-image package, or one that depends on it. With no more arguments, suite.sh says what runs.
# The guest writes to a fresh ext4 disk, and sees this machine's /usr, its Node and .cache/, read-only.
set -euo pipefail
cd "$(dirname "$0")/../.."
here=tests/kernels
PATH=$PWD/.cache/node/bin:$PATH:/usr/sbin

for program in qemu-system-x86_64 busybox mkfs.ext4 xz; do
    command -v "$program" >/dev/null || {
        echo "$program is missing. Run: apt-get install qemu-system-x86 busybox-static e2fsprogs xz-utils" >&2
        exit 2
    }
done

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
    install -D "$(command -v busybox)" "$work/initramfs/busybox"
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
    cp -R tests "$root/repo"
    cp build/stockade* "$root/repo/build"
    cp -R build/tests/bin "$root/repo/build/tests"
    printf '%s\n' "$@" | sed '/^$/d' >"$root/arguments"
    chmod -R a+rX "$root"
    mkfs.ext4 -q -d "$root" "$work/disk" 4G >/dev/null
}

share() {
    shares+=(-virtfs "local,mount_tag=$1,path=$2,security_model=none,readonly=on,multidevs=remap")
}

fetch "$1"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make_initramfs
make_disk "${@:2}"
shares=()
share usr /usr
node=$(node -p 'path.resolve(process.execPath, "../..")')
[[ $node != /usr ]] || node=$work/root/node # empty
share node "$node"
share cache "$PWD/.cache"

processor=(-accel tcg -cpu Nehalem)
[[ ! -w /dev/kvm ]] || ! grep -qwE 'vmx|svm' /proc/cpuinfo || processor=(-accel kvm -cpu host)
timeout --foreground 2h qemu-system-x86_64 "${processor[@]}" -smp "${CPUS:-2}" -m 2G -nodefaults -nic none \
    -display none -serial stdio -no-reboot -kernel "$(find "$kernel" -name 'vmlinuz*' -type f -print -quit)" \
    -initrd "$work/initramfs.cpio" -append 'console=ttyS0 loglevel=1 panic=-1 mitigations=off' \
    -drive "file=$work/disk,format=raw,if=virtio,cache=unsafe" "${shares[@]}" </dev/null |
    sed -u 's/\r$//' | tee "$work/log"
grep -qx 'all held' "$work/log"
