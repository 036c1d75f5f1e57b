import pytest

from tests.faults.boundaries.site import new_site
from tests.faults.boundaries.users import new_lab
from tests.support.played_agents import Agents
from tests.support.tasks import running


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    with new_site(tmp_path_factory.mktemp("boundaries")) as made:
        yield made


@pytest.fixture
async def admin(site):
    """Afterwards, nothing in the operator may have crashed."""
    start = site.log.stat().st_size
    async with site.server.connect() as client:
        yield client
    assert site.crashes(start) == []


@pytest.fixture
async def lab(site, admin):
    return await new_lab(site, admin)


@pytest.fixture
async def agents(admin):
    played = Agents()
    async with running(played.serve(admin)):
        yield played
