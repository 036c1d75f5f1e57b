"""A QEMU guest with Debian's own kernel, for what the developer's machine may lack: cgroup v2, systemd and LVM."""
