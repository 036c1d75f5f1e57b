#!/bin/sh
# Runs in the guest's system before its kernel is installed. A small initrd is quick to make, and to boot.
set -eu
mkdir -p /etc/initramfs-tools/conf.d /usr/share/initramfs-tools/modules.d
printf 'MODULES=list\nRESUME=none\n' >/etc/initramfs-tools/conf.d/guest
printf 'virtio_blk\next4\ncrc32c_generic\n' >/usr/share/initramfs-tools/modules.d/guest
echo guest >/etc/hostname
printf '127.0.0.1 localhost guest\n' >/etc/hosts
