"""How an autoscaled worker gets its first job without waiting for the operator."""

import os
import subprocess
from dataclasses import replace
from datetime import timedelta

import pytest

from moorage.slurm import scripts
from moorage.slurm.api import Controller, NodeSet, names
from moorage.slurm.api.reasons import DrainReason
from moorage.slurm.build import worker as build
from moorage.slurm.build.cluster_info import ClusterInfo
from moorage.slurm.plan import drain, node_records
from moorage.slurm.plan.snapshot import NO_REASON
from moorage.slurm.plan.versions import Version
from tests.support.slurm import NOW, host, resource, slurm_node, worker
from tests.support.waiting import eventually

ASLEEP = DrainReason.SCALED_TO_ZERO.in_slurm
SCALING = {"autoscaling": {"maxReplicas": 2}}


def record(state="DOWN+DRAIN", age=60, **fields):
    since = {"set": True, "number": int((NOW - timedelta(seconds=age)).timestamp())}
    return slurm_node(state=state, **{"reason": ASLEEP, "address": "224.0.0.0", "reason_changed_at": since, **fields})


def changes(node, extensions=None, **pod):
    starting = replace(worker(**{"phase": "Pending", "ready": False, **pod}), node=node)
    (intent,) = drain.intents(resource(NodeSet, moorage=SCALING | (extensions or {})), ["0"], [starting], "new", NOW)
    return drain.next_actions(starting, intent, drain.Policy()).node_changes


def test_a_placeholder_is_undrained_once_while_its_pod_starts():
    assert changes(record()) == {"state": ["UNDRAIN"]}
    assert changes(record("DOWN+NOT_RESPONDING")) == {}


@pytest.mark.parametrize(
    "case",
    [
        {"node": record(age=5)},
        {"node": record("IDLE+DRAIN")},
        {"node": record(address="10.0.0.7")},
        {"node": record(reason="bad DIMM")},
        {"node": record(features=["k8s/nvlink"])},
        {"node": record(), "extensions": {"reservation": "class"}},
        {"node": record(), "extensions": {"health": {}}},
        {"node": record(), "annotations": {names.TOPOLOGY: ""}},
        {"node": record(), "annotations": {names.POD_CORDON: "true"}},
    ],
)
def test_it_stays_drained_if_another_could_answer_for_it_or_its_worker_needs_approval(case):
    assert changes(**case).get("state") in (None, ["DRAIN"])


def test_a_worker_that_registered_as_its_placeholder_was_made_gets_its_address_back():
    running, resume = (
        {"phase": "Running", "ready": True, "podIP": "10.0.0.8"},
        {"state": ["RESUME"], "reason": NO_REASON},
    )

    assert changes(record(), **running) == {**resume, "address": ["10.0.0.8"]}
    assert changes(record(address="10.0.0.7"), **running) == resume


def test_the_reason_is_cleared_once_the_worker_is_in_service():
    assert changes(record("IDLE"), phase="Running", on=host())["reason"] == NO_REASON


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (record("IDLE+DRAIN", reason=DrainReason.SCALED_IN.in_slurm, address="10.0.0.7"), True),
        (record("IDLE+DRAIN"), True),
        (record(), False),
        (record("MIXED+DRAIN", reason=DrainReason.SCALED_IN.in_slurm), False),
        (record("IDLE+DRAIN", reason=DrainReason.QUARANTINED.in_slurm), False),
        (record("IDLE+DRAIN", reason="bad DIMM"), False),
    ],
)
def test_only_an_empty_record_that_autoscaling_has_drained_becomes_a_placeholder(node, expected):
    assert node_records.scaled_in(resource(NodeSet, moorage=SCALING), node) is expected
    assert not node_records.scaled_in(resource(NodeSet), node)


def test_slurmd_does_not_wait_for_the_logs_container_which_keeps_the_users_settings():
    theirs = {"spec": {"initContainers": [{"name": "logfile", "image": "mine"}, {"name": "first", "image": "mine"}]}}
    node_set = resource(NodeSet, moorage=SCALING, template=theirs)

    spec = build.pod_template(node_set, ClusterInfo(resource(Controller)), Version(24, 11))["spec"]

    assert [each["name"] for each in spec["initContainers"]] == ["first"]
    _, logfile = spec["containers"]
    assert (logfile["image"], "restartPolicy" in logfile) == ("mine", False)


async def test_the_log_is_printed_after_sigterm_until_the_daemon_has_closed_it(tmp_path):
    pipe = tmp_path / "slurmd.log"
    env = {**os.environ, "SOCKET": str(pipe)}
    with subprocess.Popen(scripts.command("logfile.sh"), env=env, stdout=subprocess.PIPE) as logfile:
        await eventually(pipe.exists)
        with pipe.open("wb", buffering=0) as log:
            log.write(b"before\n")
            assert logfile.stdout.readline() == b"before\n"
            logfile.terminate()
            with pytest.raises(subprocess.TimeoutExpired):
                logfile.wait(0.2)
            log.write(b"after\n")

        assert (logfile.stdout.read(), logfile.wait()) == (b"after\n", 0)


@pytest.mark.parametrize("theirs", [[{"image": "nameless"}], ["logfile"], "logfile"])
def test_init_containers_of_a_wrong_shape_are_left_for_the_api_server_to_refuse(theirs):
    node_set = resource(NodeSet, moorage=SCALING, template={"spec": {"initContainers": theirs}})

    spec = build.pod_template(node_set, ClusterInfo(resource(Controller)), Version(24, 11))["spec"]

    assert spec["initContainers"] == theirs
