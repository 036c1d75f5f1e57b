"""Spare disks for the tests of real LVM, as `python -m tools.guest` has them."""

import os
import shutil
from pathlib import Path

import pytest

from moorage.host import apt, cache
from tests.support.sandbox import run


def spare():
    """The two disks that MOORAGE_TEST_DISKS gives up. The test is skipped where there are none."""
    if not Path("/dev/mapper/control").exists() or not shutil.which("lvm") or os.geteuid() != 0:
        pytest.skip("needs root, device-mapper and LVM: `python -m tools.guest` has them")
    disks = os.environ.get("MOORAGE_TEST_DISKS", "").split(",")
    if len(disks) != 2:
        pytest.skip("needs two empty disks in MOORAGE_TEST_DISKS: `python -m tools.guest` has them")
    assert not run("wipefs", *disks).stdout, "MOORAGE_TEST_DISKS must name empty disks"
    return disks


def mapped(disks):
    """The names of the mapped devices that stand on these, the uppermost first."""
    holders = [each for disk in disks for each in Path("/sys/class/block", Path(disk).resolve().name).glob("holders/*")]
    above = mapped(f"/dev/{each.name}" for each in holders) if holders else []
    return list(dict.fromkeys([*above, *((each / "dm/name").read_text().strip() for each in holders)]))


def unmap(disks):
    """As a reboot does."""
    for name in mapped(disks):
        run("dmsetup", "remove", "--retry", name)


def erase(disks):
    unmap(disks)
    for disk in disks:
        run("blkdiscard", "--force", disk)


async def node_programs():
    """A tree of what a node with a pool of devices needs, and a sandbox's nodes lack."""
    packages = ("lvm2", "xfsprogs")
    unwanted = ("python", "libpython", "libicu", "systemd", "libsystemd-shared")

    async def build(path):
        debs = await apt.fetch("LVM", packages)
        await apt.unpack([deb for deb in debs if not deb.name.startswith(unwanted)], path / "root")

    return await cache.entry("node-lvm", (apt.SUITE, packages, unwanted), build)
