"""Which workers move for jobs that are tied to hosts."""

from dataclasses import replace

import msgspec

from moorage.slurm.plan.relocation import Tie, destinations
from tests.support.slurm import worker


def on(slot, host, state="IDLE"):
    found = worker(slot, state)
    spec = msgspec.structs.replace(found.pod.spec, node_name=host)
    return replace(found, pod=msgspec.structs.replace(found.pod, spec=spec))


def tie(count, served="", open_hosts=""):
    return Tie(count, frozenset(served), frozenset(open_hosts))


def test_a_worker_without_a_pod_goes_first_and_a_busy_one_last():
    workers = [on(0, "a", "ALLOCATED"), on(1, "b")]

    assert destinations([tie(1, "", "x")], "012", workers, {}) == {"2": "x"}
    assert destinations([tie(2, "", "xy")], "012", workers, {}) == {"2": "x", "1": "y"}


def test_a_job_that_cannot_have_its_hosts_keeps_no_worker_from_another():
    workers = [on(0, "a"), on(1, "c")]

    assert destinations([tie(2, "c"), tie(2, "a", "b")], "01", workers, {}) == {"1": "b"}
    assert destinations([tie(3, "c", "xy"), tie(2, "a", "b")], "01", workers, {}) == {"1": "b"}


def test_of_two_jobs_that_each_need_the_others_worker_the_first_gets_it():
    workers = [on(0, "a"), on(1, "c")]

    assert destinations([tie(2, "a", "b"), tie(2, "c", "d")], "01", workers, {}) == {"1": "b"}
    assert destinations([tie(1, "c"), tie(2, "a", "b")], "01", workers, {}) == {}


def test_a_move_stands_for_as_long_as_a_job_needs_it():
    workers = [on(0, "a", "ALLOCATED"), on(1, "b")]

    assert destinations([tie(1, "", "x")], "01", workers, {"0": "x"}) == {"0": "x"}
    assert destinations([tie(1, "x")], "01", workers, {"0": "x"}) == {}
