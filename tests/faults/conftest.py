import pytest

from tests.faults.harness import replica
from tests.faults.harness.site import control_plane


@pytest.fixture(scope="package")
def first_plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("first")) as plane:
        yield plane


@pytest.fixture(scope="package")
def second_plane(tmp_path_factory):
    with control_plane(tmp_path_factory.mktemp("second")) as plane:
        yield plane


@pytest.fixture
def planes(request, scenario, monkeypatch, caplog):
    """Those that the scenario needs. Afterwards, no pass may have crashed."""
    replica.instrument(monkeypatch)
    yield [request.getfixturevalue(name) for name in scenario.setting.planes]
    assert not [each for each in caplog.get_records("call") if each.exc_info and each.name.startswith("moorage")]
