import asyncio
import weakref
from contextlib import suppress
from dataclasses import dataclass

import pytest

from moorage.kube.cache import queue
from moorage.kube.cache.store import Store, by_namespace
from moorage.kube.errors import Conflict, InvalidSpec, Waiting
from moorage.kube.model import READY, Condition, Reference
from moorage.kube.model.builtin import ConfigMap, Deployment, Event, Secret
from moorage.kube.runtime import FINALIZER, require
from tests.support.waiting import eventually
from tests.support.widgets import Widget, WidgetStatus, with_config_map, working

LONG_AGO = "2001-01-01T00:00:00Z"


async def set_status(user, **status):
    path = Widget.api.path(*user.key(), "status")
    await user.client.request("PATCH", path, {"status": status}, content_type="application/merge-patch+json")


def notes(text):
    return lambda widget: widget.status.note == text


async def test_many_keys_run_at_once_and_each_only_once_at_a_time(operate, user):
    inside, release = [], asyncio.Event()

    async def slow(widget, ctx):
        inside.append(widget.name)
        await release.wait()
        return working()

    async with operate(slow):
        await user.create(Widget, "a")
        await eventually(lambda: inside)
        await user.edit(Widget, "a", spec={"text": "changed during the pass"})
        await user.create(Widget, "b")
        await eventually(lambda: "b" in inside)
        assert inside == ["a", "b"]
        release.set()
        await user.sees_reason("Working", "a")


async def test_a_failed_pass_is_repeated_and_says_nothing_about_the_resource(operate, proxy, user):
    await user.create(Widget)
    proxy.answer(503, times=2, when=lambda request: request.method == "PATCH")
    async with operate(with_config_map):
        await user.sees_reason("Working")
    assert [write.path.endswith("/status") for write in proxy.writes] == [False, False, False, True]


async def test_a_timer_brings_another_pass(operate, user):
    async def tick(widget, ctx):
        ctx.wake_in(0.01)
        ctx.wake_in(3600)
        return working()

    await user.create(Widget)
    async with operate(tick) as operator:
        await eventually(lambda: len(operator.passes) > 5)


async def test_a_referenced_object_wakes_its_reader_and_is_fetched_once_per_version(operate, proxy, user):
    async def quote(widget, ctx):
        return working(note=(await require(ctx, Secret, "w", "spec.text")).data["key"].decode())

    await user.create(Widget)
    async with operate(quote, reads=[Secret]) as operator:
        assert (await user.sees_reason("SecretNotFound")).message == "waiting for Secret w, which spec.text names"
        await user.create(Secret, stringData={"key": "one"})
        await user.sees(Widget, notes("one"))
        await user.edit(Secret, stringData={"key": "two"})
        await user.sees(Widget, notes("two"))
        await operator.settle()
    assert sum(request.path.endswith("secrets/w") for request in proxy.requests) == 2


async def test_entering_or_leaving_an_index_wakes_whoever_searched_it(operate, user):
    async def count(widget, ctx):
        return working(note=",".join(each.name for each in ctx.find(ConfigMap, by_namespace, widget.namespace)))

    await user.create(Widget)
    async with operate(count) as operator:
        await operator.settle()
        await user.create(ConfigMap, "a")
        await user.sees(Widget, notes("a"))
        await operator.settle()
        await user.delete(ConfigMap, "a")
        await user.sees(Widget, notes(""))


async def test_a_recalled_result_serves_all_readers_until_its_source_changes(operate, user):
    worked_out = []

    def names_in(ctx, namespace):
        worked_out.append(",".join(each.name for each in ctx.find(ConfigMap, by_namespace, namespace)))
        return worked_out[-1]

    async def report(widget, ctx):
        return working(note=ctx.memoize(names_in, widget.namespace))

    await user.create(ConfigMap, "x")
    for name in "vw":
        await user.create(Widget, name)
    async with operate(report) as operator:
        await operator.settle()
        await user.create(ConfigMap, "y")
        for name in "vw":
            await user.sees(Widget, notes("x,y"), name)
        await operator.settle()
        await user.delete(ConfigMap, "x")
        for name in "vw":
            await user.sees(Widget, notes("y"), name)
    assert worked_out == ["x", "x,y", "y"]


async def test_a_result_that_could_not_be_worked_out_still_wakes_its_reader(operate, user):
    def name_of_the_first(ctx, namespace):
        if not (found := ctx.find(ConfigMap, by_namespace, namespace)):
            raise Waiting("Empty", "there is none")
        return found[0].name

    async def report(widget, ctx):
        return working(note=ctx.memoize(name_of_the_first, widget.namespace))

    await user.create(Widget)
    async with operate(report) as operator:
        await user.sees_reason("Empty")
        await operator.settle()
        await user.create(ConfigMap, "x")
        await user.sees(Widget, notes("x"))


async def test_a_conflict_with_no_winner_is_tried_again_even_if_the_pass_ignores_it(operate, proxy, user):
    async def label(widget, ctx):
        if not widget.metadata.labels:
            with suppress(Conflict):
                await ctx.patch(widget, {"metadata": {"labels": {"seen": "yes"}}})

    await user.create(Widget)
    proxy.answer(409, times=2, when=lambda request: request.method == "PATCH")
    async with operate(label):
        await user.sees(Widget, lambda widget: widget.metadata.labels)


async def test_only_a_conflict_that_keeps_coming_back_is_warned_of(operate, proxy, user, caplog, monkeypatch):
    monkeypatch.setattr(queue, "back_off", lambda _: 0.01)
    await user.create(Widget)
    proxy.answer(409, times=12, when=lambda request: request.method == "PATCH")

    async with operate(with_config_map):
        await user.sees_reason("Working")

    assert [type(each.error) for each in caplog.records if each.levelname == "WARNING"] == [Conflict] * 2


async def test_a_polled_source_wakes_its_reader(operate, user):
    @dataclass(eq=False)
    class Weather:
        today: str
        interval = 0.01

        async def fetch(self):
            return self.today

    async def report(widget, ctx):
        return working(note=(await ctx.observe(weather)).value)

    weather = Weather("rain")
    await user.create(Widget)
    async with operate(report) as operator:
        await user.sees(Widget, notes("rain"))
        await operator.settle()
        weather.today = "sun"
        await user.sees(Widget, notes("sun"))


async def test_a_condition_follows_the_generation_and_keeps_its_time_until_it_flips(operate, user):
    async def reconcile(widget, ctx):
        if widget.spec.text == "wait":
            raise Waiting("Told", "told to wait")
        return working()

    await user.create(Widget)
    await set_status(user, conditions=[{"type": READY, "status": "True", "lastTransitionTime": LONG_AGO}])
    async with operate(reconcile):
        await user.edit(Widget, spec={"text": "new"})
        still = await user.sees_reason("Working")
        assert (still.observed_generation, still.last_transition_time.year) == (2, 2001)
        await user.edit(Widget, spec={"text": "wait"})
        assert (await user.sees_reason("Told")).last_transition_time.year > 2001


async def test_pitfall_a_status_field_can_return_to_its_default(operate, user):
    async def reconcile(widget, ctx):
        return working(replicas=3, note="set", sizes={"a": 1}) if widget.spec.text else working()

    await user.create(Widget, spec={"text": "set"})
    async with operate(reconcile):
        await user.sees(Widget, notes("set"))
        await user.edit(Widget, spec={"text": ""})
        status = (await user.sees(Widget, notes(None))).status
    assert (status.replicas, status.sizes) == (0, {})


async def test_pitfall_a_status_never_lands_on_a_namesake(operate, proxy, user):
    release = asyncio.Event()

    async def slow(widget, ctx):
        await release.wait()
        return working(note=widget.metadata.uid)

    await user.create(Widget)
    async with operate(slow) as operator:
        await eventually(lambda: operator.passes)
        with proxy.holding(Widget):
            await user.delete(Widget)
            namesake = await user.create(Widget)
            release.set()
            await eventually(lambda: len(operator.passes) > 1)
            assert await user.get(Widget) == namesake
        await user.sees(Widget, notes(namesake.metadata.uid))


async def test_a_child_that_turns_out_to_exist_is_known_before_its_watch_says_so(operate, proxy, user):
    async def reconcile(widget, ctx):
        child = ctx.get(ConfigMap, "w") or await ctx.create(ConfigMap, ConfigMap.manifest("w"))
        return working(note=child.metadata.uid)

    async with operate(reconcile):
        with proxy.holding(ConfigMap):
            unheard_of = await user.create(ConfigMap)
            await user.create(Widget)
            await user.sees(Widget, notes(unheard_of.metadata.uid))


async def test_a_conflict_does_not_pass_for_an_object_that_exists(operate, proxy, user):
    async def reconcile(widget, ctx):
        return working(note=(await ctx.ensure(ConfigMap, ConfigMap.manifest("w"))).metadata.uid)

    proxy.answer(409, when=lambda request: request.method == "POST")
    await user.create(Widget)
    async with operate(reconcile):
        made = await user.sees(ConfigMap)
        await user.sees(Widget, notes(made.metadata.uid))


async def invalid(widget, ctx):
    raise InvalidSpec("spec.text", "say something")


async def crashing(widget, ctx):
    raise ValueError("hunter2")


async def with_invalid_child(widget, ctx):
    await ctx.apply(ConfigMap.manifest("w", data={"not a key": ""}))


async def with_misspelt_child(widget, ctx):
    await ctx.apply(Deployment.manifest("w", spec={"replicaz": 1}))


async def with_invalid_status(widget, ctx):
    return working(replicas=-1)


@pytest.mark.parametrize(
    ("reconcile", "reason", "words"),
    [
        (invalid, "InvalidSpec", "spec.text: say something"),
        (crashing, "InternalError", "ValueError"),
        (with_invalid_child, "Refused", "not a key"),
        (with_misspelt_child, "Refused", "replicaz"),
        (with_invalid_status, "Refused", "status.replicas"),
    ],
)
async def test_a_failure_becomes_a_condition_and_one_event(operate, client, user, reconcile, reason, words):
    await user.create(Widget)
    async with operate(reconcile, owns=[ConfigMap, Deployment]) as operator:
        ready = await user.sees_reason(reason)
        await operator.settle()
    assert not ready.holds
    assert words in ready.message
    assert "hunter2" not in ready.message
    events = await client.list(Event, user.namespace)
    assert [(event.type, event.reason, event.message) for event in events] == [("Warning", reason, ready.message)]


async def test_a_lost_event_does_not_fail_the_pass(operate, proxy, user):
    async def announce(widget, ctx):
        await ctx.event("Hello", "world")
        return working()

    proxy.answer(403, times=1000, when=lambda request: request.path.endswith("/events"))
    await user.create(Widget)
    async with operate(announce):
        await user.sees_reason("Working")
    assert proxy.writes[0].path.endswith("/events")


async def test_a_malformed_object_gets_a_condition_and_recovers(operate, user):
    await user.create(Widget, "bad")
    await user.edit(Widget, "bad", spec={"tag": "BAD"})
    await user.create(Widget, "good")
    async with operate(with_config_map):
        await user.sees_reason("Working", "good")
        assert "spec.tag" in (await user.sees_reason("Unreadable", "bad")).message
        await user.edit(Widget, "bad", spec={"tag": "mended"})
        await user.sees_reason("Working", "bad")


async def test_an_object_whose_conditions_were_its_only_fault_recovers(operate, proxy, user):
    await user.create(Widget)
    year_zero = "0000-01-01T00:00:00Z"  # Go has one, Python has not
    await set_status(user, conditions=[{"type": READY, "status": "True", "lastTransitionTime": year_zero}])
    with proxy.holding(Widget):  # so that the reply to our write arrives before its event
        async with operate(with_config_map):
            await user.sees(ConfigMap)


async def test_a_finalizer_comes_before_any_child_and_holds_until_the_work_is_done(operate, proxy, user):
    async def finalize(widget, ctx):
        busy = ctx.get(ConfigMap, "busy")
        return WidgetStatus(conditions=[Condition.of(READY, False, "Draining")]) if busy else None

    await user.create(ConfigMap, "busy")
    await user.create(Widget)
    await user.edit(Widget, metadata={"finalizers": ["moorage.test/theirs"]})
    async with operate(with_config_map, finalize=finalize):
        await user.sees_reason("Working")
        assert proxy.writes[0].path == Widget.api.path(*user.key())
        await user.delete(Widget)
        await user.sees_reason("Draining")
        assert FINALIZER in (await user.get(Widget)).metadata.finalizers
        await user.delete(ConfigMap, "busy")
        await user.sees(Widget, lambda widget: widget.metadata.finalizers == ("moorage.test/theirs",))


async def test_a_resource_deleted_while_stopped_is_finalized_on_restart(operate, user):
    finalized = []

    async def finalize(widget, ctx):
        finalized.append(widget.name)

    await user.create(Widget)
    async with operate(with_config_map, finalize=finalize):
        await user.sees_reason("Working")
    await user.delete(Widget)
    async with operate(with_config_map, finalize=finalize):
        await user.sees_gone(Widget)
    assert set(finalized) == {"w"}


async def test_a_reconciler_that_does_not_finalize_leaves_the_finalizer_to_the_one_that_does(operate, user):
    for name in ("w", "witness"):
        await user.create(Widget, name)
    await user.edit(Widget, metadata={"finalizers": [FINALIZER]})
    await user.delete(Widget)

    async with operate(with_config_map):
        await user.sees(Widget, lambda widget: widget.status.conditions, "witness")

    assert (await user.get(Widget)).metadata.finalizers == (FINALIZER,)


async def test_the_reply_that_takes_the_last_finalizer_off_shows_before_the_watch_does(user):
    await user.create(Widget)
    await user.edit(Widget, metadata={"finalizers": [FINALIZER]})
    await user.delete(Widget)
    held, store = await user.get(Widget), Store()
    store.watched(held)

    store.written(await user.client.patch(Widget, held.key, {"metadata": {"finalizers": []}}))

    assert store.get(held.key).metadata.finalizers == ()


async def test_a_wait_records_what_it_waits_for_until_that_is_there(user, operate):
    async def reconcile(widget, ctx):
        await require(ctx, ConfigMap, "settings", "spec.settings")
        return working()

    async with operate(reconcile):
        await user.create(Widget)
        waiting = await user.sees(Widget, lambda widget: widget.status.conditions)
        assert waiting.status.condition(READY).waiting_for == [
            Reference(kind="ConfigMap", namespace=user.namespace, name="settings", missing=True)
        ]

        await user.client.apply(ConfigMap.manifest("settings", {"namespace": user.namespace}))
        assert (await user.sees(Widget, lambda widget: widget.ready)).status.condition(READY).waiting_for is None


async def test_state_lasts_between_passes_and_goes_with_its_resource(user, operate):
    class Passes:
        count = 0

    counts, alive = [], weakref.WeakSet()

    async def reconcile(widget, ctx):
        passes = ctx.state(Passes, of=widget)
        passes.count += 1
        counts.append(passes.count)
        alive.add(passes)

    async with operate(reconcile) as operator:
        await user.create(Widget)
        await operator.settle()
        assert counts[:2] == [1, 2]

        await user.client.delete(Widget.api, user.key())
        await eventually(lambda: not alive)


async def test_a_controller_that_does_not_own_the_status_leaves_it_alone_when_it_waits(user, operate):
    async def reconcile(widget, ctx):
        raise InvalidSpec("spec.size", "is odd")

    async with operate(reconcile, name="second", writes_status=False) as operator:
        await user.create(Widget)
        await operator.settle()

    assert (await user.client.get(Widget, user.key())).status.conditions == []
