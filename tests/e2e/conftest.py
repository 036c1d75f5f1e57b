import asyncio
from contextlib import ExitStack

import pytest
from xdist.scheduler import LoadFileScheduling

from tests.support import documents
from tests.support.sandbox import any_sandbox, new_cluster

LONGEST = ("test_results.py", "test_slurm_storage.py", "test_manual.py", "test_restarts.py", "test_hand_overs.py")
"""These start early, so that no worker is left to run one alone at the end."""
SAME_IMAGE = {"test_slurm_releases.py": "test_gpus.py"}
"""Each pair needs a large image, which takes a minute to load into a sandbox. So one worker runs both."""


class ByImage(LoadFileScheduling):
    def _split_scope(self, nodeid):
        directory, _, name = super()._split_scope(nodeid).rpartition("/")
        return f"{directory}/{SAME_IMAGE.get(name, name)}"


def pytest_xdist_make_scheduler(config, log):
    return ByImage(config, log) if config.getoption("dist") == "loadfile" else None


def pytest_configure(config):
    config.addinivalue_line("markers", "own_sandbox: the module starts a sandbox of its own, and does not use `box`")


def pytest_collection_modifyitems(items):
    """Those with a sandbox of their own run before `box` is started, so that a process has one at a time."""
    items.sort(key=lambda item: (not item.get_closest_marker("own_sandbox"), item.path.name not in LONGEST))


@pytest.fixture(scope="session")
def box():
    with any_sandbox() as box:
        yield box


@pytest.fixture(scope="module")
def slurm(box):
    """The example cluster, shared by a module's tests. Each leaves it as it found it."""
    with new_cluster(box, documents.example("slurm.yaml")) as cluster:
        asyncio.run(cluster.settles())
        yield cluster


@pytest.fixture
def start(box):
    """Applies objects in a new namespace."""
    with ExitStack() as stack:
        yield lambda objects, **options: stack.enter_context(new_cluster(box, objects, **options))
