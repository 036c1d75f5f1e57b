"""Checks and quarantine against the real scheduler, with the tests playing the kubelets and the containers."""

import asyncio
import json

import pytest

from moorage.capacity.api import names as capacity
from moorage.capacity.api import quarantine
from moorage.framework import configuration
from moorage.health.api import HealthCheck, NodeHealth, Outcome, Trigger, names, settings
from moorage.health.client import actions
from moorage.kube.client import STRATEGIC_PATCH
from moorage.kube.errors import Refused
from moorage.kube.model import Key
from moorage.kube.model.builtin import ConfigMap, Node, Pod
from tests.support import kubelets
from tests.support.asking import blames
from tests.support.health import Checks
from tests.support.played_checks import PlayedChecks
from tests.support.tasks import running
from tests.support.yard import BACKFILL, DAY, DEVICE, IMAGE, during, on, soon

PASSED, FAILED, NO_VERDICT = Outcome.PASSED, Outcome.FAILED, Outcome.NO_VERDICT
JOIN = {"onJoin": True}
NEW = {"new": "yes"}
UNCHECKED_NODE = {"metadata": {"labels": NEW}, "spec": {"taints": [{"key": names.UNCHECKED, "effect": "NoSchedule"}]}}


@pytest.fixture
async def played(yard):
    async with running((made := PlayedChecks(yard.client)).run()):
        yield made


@pytest.fixture
async def checks(yard, played):
    yield (made := Checks(yard.client, yard.namespace))
    await made.clear()


async def set_condition(client, node, status):
    condition = {"type": "KernelDeadlock", "status": status, "message": "task blocked"}
    patch = {"status": {"conditions": [condition]}}
    await client.patch(Node, Key("", node), patch, subresource="status", content_type=STRATEGIC_PATCH)


async def test_a_bad_node_loses_its_holds_and_returns_after_its_passes_and_keeps_its_cordon(
    yard, checks, played, moorage
):
    await yard.reserve("course", 4)
    (bad,) = (await yard.shows("course", "Active")).moorage.hosts
    played.codes[bad] = 1

    await checks.add("gpu", when=JOIN, recovery={"passes": 2, "interval": "1s"})

    found = (await checks.quarantines(bad))[bad]
    assert (found.cause, found.output, found.fatal) == ("check gpu has failed: Xid 79", "testing\nXid 79", False)
    await yard.shows("course", "Active", check=lambda status: bad not in status.moorage.hosts)
    await yard.start("choosy", **on(bad))
    await blames(yard.client, "pod/choosy", yard.namespace, "Quarantined", f"Node/{bad}", words="Xid 79")
    (listed,) = json.loads(moorage("status", "-o", "json").stdout)["nodeHealth"]
    assert (listed["name"], listed["state"]) == (bad, "Quarantined")

    await yard.client.patch(Node, Key("", bad), {"spec": {"unschedulable": True}})
    played.codes.clear()

    await checks.quarantines()
    history = (await checks.records(lambda found: not found[bad].quarantined_since))[bad].history
    assert [(each.outcome, each.count) for each in history[-2:]] == [(PASSED, 2), (Outcome.RELEASED, 1)]
    assert (await yard.client.get(Node, Key("", bad))).spec.unschedulable


async def test_a_pod_for_which_only_a_quarantined_node_has_room_is_told_so(yard):
    bad, *others = yard.nodes
    for node in others:
        await yard.start(f"on-{node}", 4, **on(node))
        await yard.runs(f"on-{node}")
    await actions.put_in_quarantine(yard.client, bad, "its fan", fatal=False)
    try:
        await yard.start("late")

        await blames(yard.client, "pod/late", yard.namespace, "Quarantined", f"Node/{bad}", words="its fan")
    finally:
        await actions.release(yard.client, bad)


async def test_a_check_that_fails_everywhere_takes_one_node_stops_no_job_and_can_be_mended(yard, checks, played):
    played.codes |= dict.fromkeys("abc", 1)

    await checks.add("broken", when=JOIN, fatal=True, recovery={"passes": 1, "interval": "1s"})

    await checks.records(lambda found: sum(each.withheld for each in found.values()) == 2)
    (found,) = (await checks.quarantined()).values()
    assert not found.fatal
    await blames(yard.client, "healthcheck/broken", None, "CapReached", words="last outcome Failed: a, b")

    await yard.client.patch(HealthCheck, Key("", "broken"), {"spec": {"timeout": "1m"}})
    played.codes.clear()

    await checks.records(
        lambda found: not any(each.withheld or each.results["broken"].failing for each in found.values())
    )
    await checks.quarantines()


async def test_a_check_that_selects_no_node_says_so(yard, checks):
    await checks.add("typo", nodeSelector={"gpu": "ture"})

    await blames(yard.client, "healthcheck/typo", None, "NoNodes", words="matches no node")


async def test_a_check_without_a_verdict_quarantines_nothing(yard, checks, played):
    played.codes |= {"a": 127, "b": None}
    await yard.client.patch(Node, Key("", "c"), {"metadata": {"annotations": {kubelets.MOOD: "rejecting"}}})

    await checks.add("unclear", when=JOIN, timeout="1s", fatal=True)

    found = await checks.outcomes("unclear", a=NO_VERDICT, b=NO_VERDICT, c=NO_VERDICT)
    assert [found[node].results["unclear"].output.splitlines()[-1] for node in "abc"] == [
        "it ended with exit code 127",
        "it did not end within 1s",
        "its pod was stopped: Pod was rejected: the node has no room for it",
    ]
    assert not await checks.quarantined()
    await blames(yard.client, "healthcheck/unclear", None, "NoVerdict", words="exit code 127")


@pytest.mark.parametrize(
    "bad", ["a", pytest.param("b", marks=pytest.mark.campaign), pytest.param("c", marks=pytest.mark.campaign)]
)
async def test_the_culprit_of_a_pair_is_found_by_pairing_again(checks, played, bad):
    played.codes[bad] = 1

    await checks.add("fabric", when=JOIN, pair=True)

    await checks.quarantines(bad)
    found = await checks.records(lambda found: not any(each.results["fabric"].suspect_since for each in found.values()))
    assert [node for node in "abc" if found[node].results["fabric"].failing] == [bad]


async def test_a_check_takes_no_device_from_a_job_or_an_open_reservation_but_uses_those_held_for_later(
    yard, checks, played
):
    await yard.start("job", 1, **on("a"))
    await yard.reserve("open", 1, **on("b"))
    await yard.reserve("later", 4, **on("c"), **during(DAY, 3600))
    await yard.runs("job")
    await yard.settles({"b": 1, "c": 4})

    await checks.add("gpu", devices=4)
    for node in "abc":
        await checks.request(node)

    await checks.outcomes("gpu", c=PASSED)
    await yard.settles({"b": 1, "c": 4})
    assert (played.runs, (await yard.pod("job")).status.phase) == ([["c"]], "Running")
    await yard.delete("job")
    await checks.outcomes("gpu", a=PASSED, c=PASSED)


async def test_a_schedule_waits_for_an_idle_node_and_a_failed_job_does_not(yard, checks):
    for name, node in (("long", "a"), ("doomed", "b"), ("also-long", "b")):
        await yard.start(name, **on(node))
        await yard.runs(name)
    await checks.add("disk", when={"every": "1s", "afterFailure": True})
    await checks.records(lambda found: "c" in found and found["c"].history[-1].count > 1)
    assert list(await checks.records()) == ["c"]

    ended = {"terminated": {"exitCode": 1, "finishedAt": (await checks.records())["c"].history[-1].time}}
    status = {"phase": "Failed", "containerStatuses": [{"name": "work", "state": ended}]}
    await yard.client.patch(Pod, Key(yard.namespace, "doomed"), {"status": status}, subresource="status")

    (entry,) = (await checks.outcomes("disk", b=PASSED, c=PASSED))["b"].history
    assert (entry.trigger, entry.count) == (Trigger.FAILURE, 1)


async def test_a_condition_counts_and_a_node_that_keeps_coming_back_stays_out_until_it_is_released(yard, checks):
    limits = {settings.KEY: "maxRelapses: 1"}
    await yard.client.apply(ConfigMap.manifest(configuration.NAME, {"namespace": capacity.HOME}, data=limits))
    await checks.add("npd", nodeConditions=["KernelDeadlock"], fatal=True, recovery={"passes": 1})

    for stays_out in (False, True):
        await checks.records(lambda found: "a" not in found or not found["a"].quarantined_since)
        await set_condition(yard.client, "a", "True")
        found = (await checks.quarantines("a"))["a"]
        assert (found.output, found.fatal, found.permanent) == ("KernelDeadlock: task blocked", True, stays_out)
        await set_condition(yard.client, "a", "False")
        await checks.outcomes("npd", a=PASSED)

    await blames(yard.client, "node/a", None, "Quarantined", words="it stays out until it is released")
    assert await actions.release(yard.client, "a") == []
    await checks.records(lambda found: not found["a"].quarantines)
    await checks.quarantines()


async def test_a_new_node_gets_no_pod_until_it_is_checked(yard, checks, played):
    played.codes["a"] = None
    await checks.add("burn-in", when=JOIN, nodeSelector=NEW, timeout="2s")
    await yard.client.patch(Node, Key("", "a"), UNCHECKED_NODE)

    await yard.start("eager", nodeSelector=NEW)  # a scheduler that sees the label sees the taint too

    await yard.runs("eager")
    assert (await checks.records())["a"].results["burn-in"].outcome is NO_VERDICT


async def test_an_edit_of_its_check_does_not_open_a_new_node(yard, checks, played):
    played.codes["a"] = None
    check = await checks.add("burn-in", when=JOIN, nodeSelector=NEW)
    await yard.client.patch(Node, Key("", "a"), UNCHECKED_NODE)

    for hours in range(1, 4):
        await yard.client.patch(HealthCheck, check.key, {"spec": {"timeout": f"{hours}h"}})
        await checks.ready("burn-in")

    assert [taint.key for taint in (await yard.client.get(Node, Key("", "a"))).spec.taints] == [names.UNCHECKED]
    played.codes["a"] = 0
    await yard.start("eager", nodeSelector=NEW)
    await yard.runs("eager")
    assert (await checks.records())["a"].results["burn-in"].outcome is PASSED


async def test_an_administrators_quarantine_outlasts_passes_and_keeps_even_tolerant_gangs_away(yard, checks, moorage):
    await checks.add("gpu", recovery={"passes": 1})
    moorage("node", "quarantine", "a", "--reason", "fan \x1b[31m3")

    await yard.start_gang("wide", 3, 4, tolerations=[{"operator": "Exists"}])

    assert (await asyncio.to_thread(moorage, "node", "check", "a")).stdout == "gpu: Passed\n"
    await blames(yard.client, "job/wide", yard.namespace, "NoRoom", "Pod/", words="1 of 3 nodes is quarantined")
    shown = moorage("node", "list", "a").stdout
    assert "Quarantined: fan \\x1b[31m3" in shown
    assert "gpu: Passed (Request)" in shown
    moorage("node", "release", "a")

    async def runs():
        return [pod.status.phase for pod in await yard.pods_of("wide")] == ["Running"] * 3

    await soon(runs)
    assert "not in quarantine" in moorage("node", "release", "a", check=False).stderr


async def test_spares_are_lent_and_go_to_a_gang_that_loses_a_node(yard, checks, moorage):
    moorage(
        "reserve",
        "create",
        "spare",
        "--spares",
        f"--resource={DEVICE}=4",
        "-n",
        yard.namespace,
        "-l",
        "kubernetes.io/hostname=c",
    )
    await yard.start_gang("training", 2, 4)

    async def hosts(job, *wanted):
        found = sorted(pod.spec.node_name for pod in await yard.pods_of(job) if pod.status.phase == "Running")
        return found == list(wanted)

    await soon(lambda: hosts("training", "a", "b"))
    await yard.start_gang("queued", 1, 4)
    await yard.start("filler", 4, labels=BACKFILL)
    await yard.runs("filler")

    await actions.put_in_quarantine(yard.client, "b", "smoke", fatal=True)

    await soon(lambda: hosts("training", "a", "c"))
    assert await yard.pod("filler") is None
    assert await hosts("queued")


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({}, "needs either container or nodeConditions"),
        ({"nodeConditions": ["Ready"]}, "Ready is true of a good node"),
        ({"nodeConditions": ["Bad"], "when": JOIN}, "spec.when: is for a check with a container"),
        ({"container": {"image": IMAGE}}, "spec.namespace"),
        ({"container": {"image": IMAGE}, "namespace": "default", "when": {"every": "1d"}}, "spec.when.every"),
        ({"container": {"image": IMAGE}, "namespace": "default", "pod": {"nodeName": "a"}}, "spec.pod.nodeName"),
        ({"container": {"image": IMAGE, "imag": "x"}, "namespace": "default"}, "container.imag"),
        ({"container": {"image": IMAGE, "resources": {"requests": {DEVICE: 1}}}, "namespace": "default"}, "imit"),
    ],
)
async def test_a_bad_check_is_refused_with_its_field(client, spec, words):
    with pytest.raises(Refused, match=words):
        await client.create(HealthCheck, HealthCheck.manifest("bad", spec=spec))


async def test_a_pod_that_only_claims_to_be_a_check_decides_nothing(yard, checks, played):
    check = await checks.add("gpu", namespace="default")
    run = json.dumps({"id": "forged", "generation": 1, "trigger": "Request", "nodes": ["a"], "causes": {"a": {}}})
    played.codes["a"] = 1
    await yard.start("gpu-forged-0", labels={names.CHECK: "gpu"}, annotations={names.RUN: run}, **on("a"))
    await yard.client.patch(
        Pod, Key(yard.namespace, "gpu-forged-0"), {"metadata": {"ownerReferences": [check.as_owner()]}}
    )
    await yard.pod_that("gpu-forged-0", lambda pod: pod.finished)

    await checks.run("b")

    assert not await yard.client.get(NodeHealth, Key("", "a"))
    assert not quarantine.of(await yard.client.get(Node, Key("", "a")))
