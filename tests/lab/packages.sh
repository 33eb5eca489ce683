#!/usr/bin/env bash
# packages.sh FOLDER: unpacks what the guests boot from Debian's packages. It needs no root, and
# installs nothing. FOLDER/ARCHITECTURE/ gets `kernel`, `initrd`, `modules/` and, for arm64, `root/`.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1"
lab=$(realpath "$1")
PATH=$PATH:/usr/sbin:/sbin

arm_programs=(bash dash coreutils grep sed util-linux procps libc-bin busybox-static mpich libpapi7.0 libhwloc15
    libjansson4 libssl3 libgomp1)
# These are taken without what they depend on, which includes three compilers.
arm_headers=(libmpich-dev libpapi-dev libhwloc-dev libjansson-dev libssl-dev libcmocka-dev libcmocka0)

# apt for another architecture, with lists of its own and nothing installed.
own_apt() {
    "$1" -qq -oAPT::Architecture="$architecture" -oAPT::Architectures="$architecture" -oDebug::NoLocking=1 \
        -oAPT::Sandbox::User="$(id -un)" -oDir::State::Lists="$work/lists" -oDir::State::status="$work/status" \
        -oDir::Cache="$work/cache" "${@:2}"
}

# unpack FOLDER: moves the contents of the packages that were downloaded last into the folder.
unpack() {
    local package
    mkdir -p "$1"/usr/{bin,sbin,lib}
    ln -sfn usr/bin "$1/bin" && ln -sfn usr/sbin "$1/sbin" && ln -sfn usr/lib "$1/lib"
    for package in "$work"/cache/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x -C "$1" --keep-directory-symlink --no-same-owner
        rm "$package"
    done
}

download() { (cd "$work/cache/archives" && own_apt apt-get download "$@"); }

unpack_kernel() {
    download busybox-static "$(own_apt apt-cache -q=0 depends "$1" | sed -n 's/.*Depends: \(linux-image-.*\)/\1/p')"
    unpack "$work/kernel"
    mv "$work"/kernel/boot/vmlinuz-* "$folder/kernel"
    depmod -b "$work/kernel" "$(basename "$work"/kernel/lib/modules/*)"
    mv "$work/kernel/lib/modules" "$folder/modules"
}

# Just enough to mount the host's folders: busybox, and a list of modules in the order of loading.
make_initrd() {
    local start=$work/initrd module
    mkdir -p "$start/bin" "$start/lib"
    cp "$work/kernel/bin/busybox" "$start/bin"
    cp "$here/init.sh" "$start/init"
    ln -s "$folder/modules" "$work/kernel/lib/modules"
    modprobe -d "$work/kernel" -S "$(basename "$folder"/modules/*)" --show-depends -a virtio_pci 9pnet_virtio 9p overlay |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
        cp "$module" "$start/lib"
        echo "/lib/${module##*/}" >>"$start/modules"
    done
    (cd "$start" && find . | cpio --quiet -o -H newc -R 0:0) >"$folder/initrd"
}

unpack_arm_root() {
    local link
    own_apt apt-get install -y --download-only --no-install-recommends "${arm_programs[@]}"
    download "${arm_headers[@]}"
    unpack "$folder/root"
    # The cross compiler follows links from the host, where absolute ones would lead astray.
    find "$folder/root/usr" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$folder/root$(readlink "$link")" "$link"
    done
    printf 'root:x:0:0::/root:/bin/bash\n' >"$folder/root/etc/passwd"
}

recipe=$(cat "$0" "$here/init.sh" | sha256sum)
for architecture in amd64 arm64; do
    folder=$lab/$architecture
    work=$folder/work
    [[ $(cat "$folder/recipe" 2>/dev/null) != "$recipe" ]] || continue
    echo "unpacking Debian's $architecture packages into $folder" >&2
    rm -rf "$folder"
    mkdir -p "$work"/lists/partial "$work"/cache/archives/partial
    : >"$work/status"
    own_apt apt-get update
    if [[ $architecture == amd64 ]]; then
        unpack_kernel linux-image-amd64
    else
        unpack_kernel linux-image-arm64
        unpack_arm_root
    fi
    make_initrd
    rm -rf "$work"
    echo "$recipe" >"$folder/recipe"
done
