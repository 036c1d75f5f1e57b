"""Four nodes in two racks. The scheduler would take the two emptiest, and those are in different racks."""

import asyncio
import json
import re

import pytest

from moorage.capacity import predicates
from moorage.capacity.api import names as capacity
from moorage.capacity.api import topology
from moorage.images.recipes import DEFAULT_SLURM
from tests.support import documents
from tests.support.sandbox import equal, new_cluster, new_sandbox, until
from tests.support.yard import pod_spec

pytestmark = [pytest.mark.campaign, pytest.mark.own_sandbox]

HALL, RACK = "example.com/hall", "example.com/rack"
RACKS = {"node1": "1", "node2": "Rack_B.2", "node3": "1", "node4": "Rack_B.2"}
"""One value is no host name, and Slurm can take the other for a number."""
MOVES_NODES = documents.SLURM_RELEASE != DEFAULT_SLURM
OWN_LEAF = r"""
scontrol show topology | grep -E "^BlockName|Level=0" | while read -r unit rest; do
    nodes=$(grep -oP "Nodes=\K\S+" <<<"$rest") || continue
    ! scontrol show hostnames "$nodes" | grep -qx "$SLURMD_NODENAME" || echo "$SLURMD_NODENAME ${unit#*=}"
done
"""


def configure(box, **settings):
    metadata = {"name": "moorage-config", "namespace": capacity.HOME}
    manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}
    box.kubectl("apply", "-f", "-", input=json.dumps({**manifest, "data": {topology.KEY: json.dumps(settings)}}))


@pytest.fixture(scope="module")
def box():
    with new_sandbox("--nodes", "4") as made:
        yield made


@pytest.fixture(scope="module")
def racks(box):
    for node, rack in RACKS.items():
        box.kubectl("label", "--overwrite", "node", node, f"{HALL}=east", f"{RACK}={rack}")
    configure(box, levels=[HALL, RACK])
    # On node3 and node4, so that node1 and node2 are the emptiest, and the first by name.
    ballast = [
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": node},
            "spec": pod_spec(0, requests={"cpu": "800m", "memory": "2Gi"}, nodeName=node),
        }
        for node in ("node3", "node4")
    ]
    with new_cluster(box, ballast) as here:
        here.kubectl("wait", "--for=condition=Ready", "pods", "--all", "--timeout=2m")
        yield box


def racks_of(nodes):
    return sorted(RACKS[node] for node in nodes)


@pytest.mark.parametrize(("annotations", "count"), [({}, 2), ({topology.REQUIRED: RACK}, 1)], ids=["control", "asks"])
async def test_a_gang_stays_in_one_rack_if_it_asks(racks, start, annotations, count):
    template = {
        "metadata": {"labels": {capacity.GANG: "true"}, "annotations": annotations},
        "spec": pod_spec(0, requests={"cpu": "700m"}),
    }
    job = {"parallelism": 2, "completions": 2, "template": template}

    here = start([{"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "gang"}, "spec": job}])

    await until(lambda: equal([pod["status"]["phase"] for pod in here.get("pods")], ["Running"] * 2))
    nodes = {pod["spec"]["nodeName"] for pod in here.get("pods")}
    here.kubectl("delete", "job", "gang", "--cascade=foreground")
    assert (len(nodes), len(set(racks_of(nodes)))) == (2, count), nodes


@pytest.mark.parametrize(("options", "count"), [((), 2), (("--require-topology", RACK), 1)], ids=["control", "asks"])
def test_a_reservation_stays_in_one_rack_if_it_asks(racks, options, count):
    try:
        words = "reserve", "create", "close", "--cpu", "700m", "--count", "2", "-o", "json", *options
        hosts, shown = json.loads(racks.moorage(*words).stdout)["hosts"], racks.moorage("status").stdout
    finally:
        racks.kubectl("delete", "cres", "close", "--ignore-not-found", "--cascade=foreground")

    assert (len(set(hosts)), len(set(racks_of(hosts)))) == (2, count), hosts
    assert bool(re.search(rf"east/{RACKS[hosts[0]]} +node\S+ +2 of 2 .* close\n", shown)) == bool(options)


@pytest.fixture(scope="module")
def cluster(racks):
    objects = [each for each in documents.example("slurm.yaml") if each["kind"] != "NodeSet"]
    objects += documents.example("slurm-autoscaling.yaml")
    documents.spec_of(objects, "NodeSet")["moorage"]["autoscaling"]["idleTimeout"] = "4s"
    documents.spec_of(objects, "NodeSet")["oversubscribeNode"] = False
    with new_cluster(racks, objects) as cluster:
        asyncio.run(cluster.settles())
        yield cluster


def hosts(cluster, node_set="burst"):
    return {name: pod["spec"].get("nodeName") for name, pod in cluster.workers(node_set).items()}


async def reconfigurations(cluster):
    """The sidecar logs one only after slurmctld has begun to use it, and so is waited for."""
    is_done = 'cd /etc/slurm/..data && sha256sum -- * | sha256sum | cmp - "/mnt/state/configured.$HOSTNAME"'
    await until(lambda: cluster.kubectl("exec", "slurm-controller-0", "-c", "reconfigure", "--", "sh", "-c", is_done))
    return cluster.kubectl("logs", "slurm-controller-0", "-c", "reconfigure").stdout.count("has its configuration")


async def at_zero(cluster):
    await until(lambda: equal(hosts(cluster), {}))


def leaves_of(cluster, options):
    """Runs a job. Returns the leaf or block in which slurmctld had each of its workers, as it began."""
    command = f"timeout 100 srun --quiet {options} bash -c '{OWN_LEAF}'"
    lines = cluster.shell(command, user="researcher").splitlines()
    return dict(map(str.split, lines))


def is_of(leaf, host):
    return leaf == "east.1" if RACKS[host] == "1" else leaf.startswith("east.Rack-B.2_")


async def runs_in_one_rack(cluster, options):
    """Returns the rack."""
    leaves, where = leaves_of(cluster, f"--nodes=2 {options}"), hosts(cluster)
    assert leaves.keys() == where.keys()
    assert all(is_of(leaf, where[name]) for name, leaf in leaves.items()), (leaves, where)
    (rack,) = set(racks_of(where.values()))
    return rack


async def test_a_job_for_one_switch_wakes_workers_in_one_rack_and_later_ones_return_there(cluster):
    await at_zero(cluster)
    before = await reconfigurations(cluster)

    first = await runs_in_one_rack(cluster, "--switches=1")
    await at_zero(cluster)

    assert await runs_in_one_rack(cluster, "--switches=1") == first
    assert await reconfigurations(cluster) - before == (0 if MOVES_NODES else 1)


async def test_workers_that_wake_in_the_other_rack_are_moved_there_before_their_job_starts(cluster):
    await at_zero(cluster)
    first = await runs_in_one_rack(cluster, "--switches=1")
    closed = next(iter(hosts(cluster).values()))
    await at_zero(cluster)
    cluster.kubectl("cordon", closed)
    try:
        assert await runs_in_one_rack(cluster, "") != first
    finally:
        cluster.kubectl("uncordon", closed)


async def test_a_new_worker_and_one_that_moves_take_their_first_job_in_their_hosts_rack(cluster):
    await at_zero(cluster)
    (node_set,) = (each for each in documents.example("slurm.yaml") if each["kind"] == "NodeSet")
    node_set["spec"] |= {"replicas": 1, "partition": {"enabled": True}}
    cluster.apply([node_set])
    await until(lambda: "worker" in cluster.shell("sinfo --noheader --format=%R"))

    leaf = leaves_of(cluster, "--partition=worker")["worker-0"]

    first = hosts(cluster, "worker")["worker-0"]
    assert is_of(leaf, first)
    same_rack = [node for node, rack in RACKS.items() if rack == RACKS[first]]
    for closed, stays in (([first], True), (same_rack, False)):
        before = hosts(cluster, "worker")["worker-0"]
        cluster.kubectl("cordon", *closed)
        cluster.kubectl("delete", "pod", "worker-0")
        leaf, host = leaves_of(cluster, "--partition=worker")["worker-0"], hosts(cluster, "worker")["worker-0"]
        assert (host != before, RACKS[host] == RACKS[first], is_of(leaf, host)) == (True, stays, True)
    cluster.kubectl("uncordon", *same_rack)
    cluster.kubectl("delete", "nodeset", "worker")


async def test_slurm_gets_blocks_in_place_of_its_tree_and_then_no_topology_without_a_restart(cluster):
    await at_zero(cluster)
    starts = cluster.starts()

    configure(cluster.box, levels=[HALL, RACK], blockSizes=[2])

    await until(lambda: "blocks" in cluster.condition("controller/slurm", "Topology").get("message", ""))
    await cluster.settles()
    leaves_of(cluster, "--nodes=1")  # it leaves one worker in a block, apart from the others
    await at_zero(cluster)
    await runs_in_one_rack(cluster, "")
    assert "BlockName=" in cluster.shell("scontrol show topology")
    await at_zero(cluster)

    configure(cluster.box)

    await until(lambda: "topology/block" not in cluster.shell("scontrol show config"))
    assert cluster.shell("timeout 100 srun --quiet --nodes=3 hostname", user="researcher").count("burst") == 3
    assert starts.items() <= cluster.starts().items()


async def test_levels_come_to_a_running_cluster_and_follow_a_new_label_new_records_and_an_upgrade(racks, start):
    """Whether the job for one switch runs shows what slurmctld goes by, and not only what it prints."""

    def objects(release, **spec):
        found = documents.example("slurm.yaml", release)
        pair = {"key": "kubernetes.io/hostname", "operator": "In", "values": ["node1", "node2"]}
        template = {"spec": {"affinity": {"nodeAffinity": predicates.requiring([pair])}}}
        documents.spec_of(found, "NodeSet").update(oversubscribeNode=False, template=template, **spec)
        return found

    async def is_in_one_rack():
        await slurm.settles()
        await slurm.reaches("controller/slurm", "Placed", "Topology")
        assert set(leaves_of(slurm, "--nodes=2 --switches=1").values()) == {"east.1"}

    configure(racks)
    slurm = start(objects(documents.SLURM_RELEASE))
    await slurm.settles()
    running, finish = await slurm.start_job("--nodes=2 --mem=100")
    starts = slurm.starts()

    configure(racks, levels=[HALL, RACK])

    await slurm.reaches("controller/slurm", "Placed", "Topology")
    assert (slurm.job_state(running), slurm.starts()) == ("RUNNING", starts)
    finish()
    close, apart = slurm.submit("--nodes=2 --switches=1"), slurm.submit("--nodes=2 --nice=10 --time=1")
    await slurm.job_reaches(apart, "COMPLETED")
    await slurm.blames(f"job/{close}", "NoRoom", words="with --switches=1, and finds none so close together")

    racks.kubectl("label", "--overwrite", "node", "node2", f"{RACK}=1")

    await slurm.job_reaches(close, "COMPLETED")
    slurm.apply(objects(documents.SLURM_RELEASE, extraConf="Weight=7"))  # for which each record is made anew
    await is_in_one_rack()
    racks.up("--slurm", documents.NEWEST_SLURM)
    slurm.apply(objects(documents.NEWEST_SLURM, extraConf="Weight=7"))
    await until(lambda: '"dynamic":true' in slurm.get("configmap/slurm-config")["data"]["topology.conf"])
    await is_in_one_rack()
    racks.kubectl("label", "--overwrite", "node", "node2", f"{RACK}=3")
    await until(lambda: "Topology=default:all_nodes:east:east.3" in slurm.shell("scontrol show nodes"))
