"""A sandbox's addresses, and the link between two of them, in network namespaces without any Kubernetes."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from moorage.errors import MoorageError
from moorage.host import programs
from moorage.sandbox import lifecycle, link, tools
from moorage.sandbox.state import Record, Sandbox

# As the supervisor does, and then it sends its name to each address on its input, and prints what it receives.
HUB = """
import asyncio, socket, sys, threading
from pathlib import Path
from moorage.host import cache
from moorage.sandbox import link, supervisor
from moorage.sandbox.state import Sandbox

sandbox = Sandbox(Path(sys.argv[1]))
pid_file, network = sandbox.pid_file.open("w"), sandbox.record().network
cache.try_lock(pid_file.fileno())
asyncio.run(supervisor.set_up_network(Path(sys.argv[2]), network, has_link=link.start(sandbox)))
port = socket.socket(socket.AF_INET6, socket.SOCK_DGRAM)
port.bind(("::", 7))
threading.Thread(target=lambda: print(port.recv(99).decode(), flush=True), daemon=True).start()
print("up", flush=True)
for address in sys.stdin:
    port.sendto(sandbox.name.encode(), (address.strip(), 7))
"""


def stored(path, **settings):
    path.mkdir()
    Sandbox(path).save(Record(1, 1, "", "", [], 0, **settings))
    return Sandbox(path)


def test_a_sandbox_from_before_these_choices_keeps_its_addresses_and_its_domain(tmp_path):
    fields = {"nodes": 2, "port": 1, "kubernetes": "", "node_system": "", "cgroups": [], "started": 0, "site": 201}
    (tmp_path / "sandbox.json").write_text(json.dumps({**fields, "format": 1}))

    record = Sandbox(tmp_path).record()

    network, node = record.network, record.network.nodes[1]
    assert (record.cluster_domain, network.hubs, network.services) == (
        "cluster.local",
        ["10.201.0.1"],
        ["10.96.0.0/16"],
    )
    assert (node.ips, node.pods) == (["10.201.0.12"], ["10.201.130.0/24"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ip_families": "dual"}, "--ip-families takes ipv4 or ipv6 or"),
        ({"cluster_domain": "a b {"}, "--cluster-domain takes a DNS name"),
        ({"cluster_domain": ""}, "--cluster-domain takes a DNS name"),
        ({"ip_families": "ipv6"}, "sandbox old has the IP families ipv4: take it down"),
        ({"cluster_domain": "hpc.example"}, "sandbox old has the domain cluster.local: take it down"),
    ],
)
async def test_a_choice_that_is_wrong_or_comes_too_late_is_refused_and_changes_nothing(tmp_path, options, cause):
    sandbox = stored(tmp_path / "old")
    before = sandbox.record()

    with pytest.raises(MoorageError, match=cause):
        await lifecycle.up(sandbox, **options)

    assert sandbox.record() == before


def test_sandboxes_that_could_not_reach_each_other_are_not_linked(tmp_path):
    first, second = stored(tmp_path / "a", site=200), stored(tmp_path / "b", site=201, ip_families="ipv6,ipv4")

    with pytest.raises(MoorageError, match="sandbox b is reached by ipv6, which sandbox a does not have"):
        link.connect(first, second)


async def test_a_link_carries_ipv6(tmp_path):
    if not os.access("/dev/net/tun", os.R_OK | os.W_OK):
        pytest.skip("needs /dev/net/tun")
    system = await tools.node_system()  # The hubs have no way out to fetch it.
    both = [stored(tmp_path / name, site=site, ip_families="ipv6") for name, site in (("a", 200), ("b", 201))]
    isolated = ["timeout", "60", *programs.as_root(), "unshare", "--net", "--mount", sys.executable, "-c", HUB]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        hubs = [stack.enter_context(subprocess.Popen([*isolated, each.path, system], **pipes)) for each in both]
        assert [hub.stdout.readline() for hub in hubs] == ["up\n", "up\n"]

        link.connect(*both)
        for hub, other in zip(hubs, reversed(both), strict=True):
            print(other.record().network.hub, file=hub.stdin, flush=True)

        assert [hub.stdout.readline() for hub in hubs] == ["b\n", "a\n"]
