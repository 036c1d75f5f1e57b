import pytest

from tests.support import disks as spare_disks


@pytest.fixture
def disks():
    disks = spare_disks.spare()
    yield disks
    spare_disks.erase(disks)
