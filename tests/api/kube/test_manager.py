import asyncio
import socket

import pytest
from prometheus_client.parser import text_string_to_metric_families

from moorage.errors import MoorageError
from moorage.kube.builtin import Lease
from moorage.kube.errors import NotLeader
from tests.support.replicas import HOST, Replica
from tests.support.tasks import running
from tests.support.waiting import eventually
from tests.support.widgets import Widget, working


def signing(name):
    async def reconcile(widget, ctx):
        return working(note=name)

    return reconcile


async def test_a_replica_is_alive_at_once_and_says_what_readiness_waits_for(proxy, proxied, user):
    replica = Replica.of(proxied, user.namespace)
    async with running(replica.manager.run()):
        with proxy.stalled():
            assert await eventually(lambda: replica.get("/healthz")) == (200, "ok\n")
            status, text = await replica.get("/readyz")
            assert status == 503
            assert "the list of Widget" in text
        await eventually(replica.is_ready)


async def test_metrics_show_the_work(client, user):
    async def samples():
        _, text = await replica.get("/metrics")
        families = text_string_to_metric_families(text)
        return {(each.name, *sorted(each.labels.values())): each.value for f in families for each in f.samples}

    async def counted():
        return (await samples()).get(passes, 0) > before

    passes = ("moorage_reconcile_total", "Widget", "done")
    async with Replica.of(client, user.namespace).running() as replica:
        before = (await samples()).get(passes, 0)
        await user.create(Widget)
        await eventually(counted)
        now = await samples()
    assert now["moorage_leader",] == now["moorage_cached_objects", "Widget"] == 1
    assert now["moorage_api_requests_total", "201", "PATCH"] >= 1


async def test_only_the_leader_reconciles_and_stopping_it_hands_over(client, proxy, proxied, user):
    first = Replica.of(client, user.namespace, identity="first", reconcile=signing("first"))
    second = Replica.of(proxied, user.namespace, identity="second", reconcile=signing("second"))
    await user.create(Widget)
    async with running(first.manager.run()) as leading:
        await user.sees(Widget, lambda widget: widget.status.note == "first")
        await eventually(first.is_ready)
        async with second.running():
            assert not proxy.writes
            leading.cancel()
            await asyncio.wait([leading])
            assert (await user.get(Lease, "operator")).spec.holder_identity != "first"
            await user.sees(Widget, lambda widget: widget.status.note == "second")


async def test_a_standby_whose_watch_lags_never_acts_on_the_older_spec(client, proxy, proxied, user):
    async def remembering(widget, ctx):
        seen.append(widget.metadata.uid)
        return working(note="second")

    seen, first = [], Replica.of(client, user.namespace, identity="first", reconcile=signing("first"))
    second = Replica.of(proxied, user.namespace, identity="second", reconcile=remembering)
    gone = await user.create(Widget)
    async with running(first.manager.run()) as leading:
        await user.sees(Widget, lambda widget: widget.status.note == "first")
        async with second.running():
            with proxy.holding(Widget):
                await client.delete(Widget.api, gone.key)
                namesake = await user.create(Widget)
                leading.cancel()
                await eventually(lambda: seen)

    assert set(seen) == {namesake.metadata.uid}


async def test_a_replica_that_loses_its_lease_writes_no_more_and_ends(client, user):
    async def outlives_the_lease(widget, ctx):
        await user.edit(Lease, "operator", spec={"holderIdentity": "another"})
        await eventually(fenced, interval=0.01)
        return working()

    def fenced():
        try:
            replica.manager._election.fence()
        except NotLeader:
            return True

    replica = Replica.of(client, user.namespace, reconcile=outlives_the_lease)
    widget = await user.create(Widget)
    with pytest.raises(NotLeader):
        await asyncio.wait_for(replica.manager.run(), 60)
    assert await user.get(Widget) == widget


async def test_a_port_that_is_taken_is_named(client, user):
    replica = Replica.of(client, user.namespace)
    port = replica.settings.webhook_port
    with socket.create_server((HOST, port)), pytest.raises(MoorageError, match=f"cannot listen on port {port}"):
        await asyncio.wait_for(replica.manager.run(), 60)
