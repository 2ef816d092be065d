#!/busybox sh
# shellcheck shell=sh
# The guest's first process: mounts the disk and the shares, and hands over to suite.sh.
set -e
/busybox mkdir -p /bin /dev /disk
/busybox --install -s /bin
mount -t devtmpfs dev /dev
while read -r module; do insmod "$module"; done </modules
mount -t ext4 /dev/vda /disk
for share in usr node cache; do
    mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 "$share" "/disk/$share"
done
mkdir /dev/pts /dev/shm
ln -s /proc/self/fd /dev/fd
ln -s fd/0 /dev/stdin
ln -s fd/1 /dev/stdout
ln -s fd/2 /dev/stderr
mount -t devpts -o gid=5,mode=620 devpts /dev/pts
mount -t tmpfs shm /dev/shm
mount --move /dev /disk/dev
mount -t proc proc /disk/proc
mount -t sysfs sys /disk/sys
exec switch_root /disk /repo/tests/kernels/suite.sh
