#!/bin/busybox sh
# shellcheck shell=dash
# A guest's first process. It mounts the host's folders, and then runs each order whose path the host
# writes to the console. The kernel's command line gives it $name.
set -e
/bin/busybox --install -s /bin
mkdir -p /dev /lower /changes /guest /shared
mount -t devtmpfs none /dev
while read -r module; do insmod "$module"; done </modules

# from_host TAG FOLDER OPTIONS
from_host() { mkdir -p "$2" && mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"; }

from_host root /lower ro,cache=loose
mount -t tmpfs none /changes
mkdir /changes/upper /changes/work
mount -t overlay -o lowerdir=/lower,upperdir=/changes/upper,workdir=/changes/work none /guest
cd /guest
mkdir -p proc sys dev run tmp usr/lib/modules
mount -t proc none proc
mount -t sysfs none sys
mount -t cgroup2 none sys/fs/cgroup
mount -t devtmpfs none dev
mkdir -p dev/shm dev/pts
mount -t devpts none dev/pts
for folder in dev/shm run tmp; do mount -t tmpfs none $folder; done
ln -s /proc/self/fd dev/fd
ln -s fd/0 dev/stdin && ln -s fd/1 dev/stdout && ln -s fd/2 dev/stderr

from_host shared /shared cache=mmap
# shellcheck source=/dev/null
. "/shared/.${name:?}/paths"
from_host modules usr/lib/modules ro,cache=loose
from_host checkout ".${ROOT:?}" ro,cache=loose
from_host build ".${HEADROOM_BUILD:?}" ro,cache=loose
mkdir -p ".${SHARED:?}"
mount -o move /shared ".$SHARED"

hostname "$name"
rm -f etc/hosts etc/resolv.conf
echo "127.0.0.1 localhost $name" >etc/hosts
ip link set lo up
cp /bin/busybox run/busybox
echo >".$SHARED/.$name/up"
# shellcheck disable=SC2016
exec switch_root /guest /run/busybox sh -c 'while read -r order; do
    { bash "$order" </dev/null >"$order.out" 2>"$order.err"; echo $? >"$order.status"; } &
done'
