"""Which sleeping nodes the queue wakes."""

import pytest

from moorage.slurm.plan.demand import needed_nodes
from moorage.slurm.snapshot import Snapshot
from tests.support.slurm import NOW, job, slurm_node

SMALL = {"memory_per_cpu": 100}


def asleep(name, **fields):
    usual = {"reason": "slurm-operator: scaled to zero", "cpus": 4, "real_memory": 4000, "partitions": ["all"]}
    return slurm_node(name, **{"state": "DOWN", **usual, **fields})


CPUS = [asleep(f"c{number}") for number in range(3)]
GPUS = [
    asleep(f"g{number}", gres="gpu:a100:2", features=["ib"], weight=9, partitions=["all", "gpu"]) for number in range(2)
]


def woken(*jobs, nodes=(*CPUS, *GPUS)):
    snapshot = Snapshot({node.name: node for node in nodes}, jobs, {})
    return " ".join(sorted(needed_nodes(snapshot, snapshot.nodes, NOW)))


@pytest.mark.parametrize(
    ("asks", "nodes"),
    [
        ({"node_count": 2}, "c0 c1"),
        ({"cpus": 9, **SMALL}, "c0 c1 c2"),
        ({"cpus": 4, "memory_per_cpu": 2000}, "c0 c1"),
        ({"tres_per_node": "gres/gpu:2"}, "g0"),
        ({"tres_req_str": "cpu=1,gres/gpu=3,gres/gpu:a100=3"}, "g0 g1"),
        ({"features": "ib"}, "g0"),
        ({"features": "nothing|ib"}, "g0"),
        ({"partition": "gpu"}, "g0"),
        ({"required_nodes": "c2", "node_count": 2}, "c0 c2"),
        ({"excluded_nodes": "c[0-1]"}, "c2"),
        ({"array_task_string": "1-9:2", **SMALL}, "c0 c1"),
        ({"array_task_string": "1-99%2", "array_max_tasks": 2, "array_job_id": 1}, "c0 c1"),
        ({"node_count": 6}, ""),
        ({"state_reason": "None", "eligible_time": int(NOW.timestamp()) + 60}, ""),
        ({"memory_per_node": 5000}, ""),
        ({"tres_per_node": "gres/gpu:4"}, ""),
        ({"cpus": 5, "max_nodes": 1}, ""),
    ],
)
def test_a_job_wakes_what_it_asks_for_or_nothing(asks, nodes):
    assert woken(job(**asks)) == nodes


@pytest.mark.parametrize(
    "reason", ["JobHeldUser", "JobHeldAdmin", "Dependency", "BeginTime", "QOSMaxJobsPerUserLimit", "Licenses"]
)
def test_a_job_that_does_not_wait_for_nodes_wakes_none(reason):
    assert woken(job(state_reason=reason)) == ""


@pytest.mark.parametrize("reason", ["None", "ReqNodeNotAvail"])
def test_nor_does_one_whose_dependency_slurm_has_yet_to_look_at(reason):
    assert woken(job(state_reason=reason, dependency="afterok:1(unfulfilled)")) == ""
    assert woken(job(state_reason=reason, dependency="afterok:1(failed)")) == ""
    assert woken(job(state_reason=reason, dependency=""))


@pytest.mark.parametrize(
    ("asks", "nodes"), [(SMALL, "c0"), ({}, "c0 c1 c2"), ({**SMALL, "shared": ["none"]}, "c0 c1 c2")]
)
def test_jobs_share_a_node_when_slurm_would_let_them(asks, nodes):
    assert woken(*(job(number, **asks) for number in range(3))) == nodes


def test_room_on_a_running_node_comes_first():
    running = asleep("z", state="MIXED", alloc_cpus=3, alloc_memory=100)

    assert woken(job(1, **SMALL), nodes=[*CPUS, running]) == "z"
    assert woken(job(1, **SMALL), job(2, **SMALL), nodes=[*CPUS, running]) == "c0 z"


@pytest.mark.parametrize("reason", ["bad DIMM", "slurm-operator: the health check gpu-test fails"])
def test_a_node_that_would_stay_drained_is_not_counted_on(reason):
    assert woken(job(), nodes=[asleep("a", state="IDLE+DRAIN", reason=reason), *CPUS]) == "c0"


def test_a_node_that_has_slept_for_longer_than_slurm_waits_is_woken_too():
    silent = asleep("a", state="DOWN+DRAIN+NOT_RESPONDING", reason="slurm-operator: scaled in : Not responding")

    assert woken(job(), nodes=[silent]) == "a"
