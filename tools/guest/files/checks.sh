#!/bin/sh
# What the guest does unless it is given a command.
set -eux
uname --kernel-release
lvm version | head -n 1
test "$(stat --file-system --format=%T /sys/fs/cgroup)" = cgroup2fs

python -m pytest -p no:hypothesispytest --verbose --tb=short tests/lvm
moorage demo
moorage sandbox down
test -z "$(find /sys/fs/cgroup -name 'moorage-*')$(losetup --list)"
