"""What is refused, what survives, and what an interruption leaves. Only the API server runs."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace

import pytest
import yaml

from moorage.errors import MoorageError
from moorage.install import cluster, removal
from moorage.install.manifests import Installation
from moorage.install.takeover import detection, marks, run
from moorage.kube.client import Client, credentials
from moorage.kube.errors import Conflict, NotFound, Unreachable
from moorage.parts import select
from tests.support import sandbox
from tests.support.api_server import api_server
from tests.support.helm import Helm
from tests.support.predecessors import others, slinky
from tests.support.predecessors.site import CRDS, Site, minimal_crd, path, thing
from tests.support.tasks import running
from tests.support.waiting import eventually

_CONFIG_MAPS = "/api/v1/namespaces/moorage-take-over/configmaps"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("take-over")) as started:
        yield started


@pytest.fixture
async def site(client):
    """Each test finds no CRD and no workload."""
    place = Site(client)
    async with running(_empty_namespaces(place)):
        yield place
        for crd in await place.all(CRDS):
            with suppress(NotFound):  # a purge does not wait for its CRDs to go
                await place.patch(_whole(crd), {"metadata": {"labels": {marks.TAKEN: None}, "finalizers": None}})
                await _delete_with_resources(place, crd)
        for plural in ("deployments", "daemonsets"):
            for each in await place.all(f"/apis/apps/v1/{plural}"):
                await client.request("DELETE", f"/apis/apps/v1/namespaces/{each['metadata']['namespace']}/{plural}")
        await client.request("DELETE", _CONFIG_MAPS)

        async def is_clean():
            going = [each for each in await place.all("/api/v1/namespaces") if "deletionTimestamp" in each["metadata"]]
            return not (going or await place.all(CRDS))

        await eventually(is_clean)


def _whole(crd):
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", **crd}


async def _delete_with_resources(site, crd):
    spec = crd["spec"]
    version = next(each["name"] for each in spec["versions"] if each["storage"])
    for each in await site.all(f"/apis/{spec['group']}/{version}/{spec['names']['plural']}"):
        if each["metadata"].get("finalizers"):
            await site.patch(each, {"metadata": {"finalizers": None}})
    await site.client.request("DELETE", path(_whole(crd)))


async def _empty_namespaces(site):
    """As the namespace controller would."""
    while True:
        for each in await site.all("/api/v1/namespaces"):
            if "deletionTimestamp" in each["metadata"]:
                at = f"/api/v1/namespaces/{each['metadata']['name']}"
                with suppress(NotFound, Conflict):
                    await site.client.request("DELETE", f"{at}/configmaps")
                    await site.client.request("PUT", f"{at}/finalize", {**each, "spec": {}})
        await asyncio.sleep(0.1)


class Watched(Client):
    """Calls `after` once each write has been made."""

    def __init__(self, server, after):
        super().__init__(credentials.from_kubeconfig(server.kubeconfig))
        self._after = after

    async def request(self, method, path, body=None, **options):
        reply = await super().request(method, path, body, **options)
        if method != "GET" and not path.endswith("subjectaccessreviews"):
            await self._after((method, path, repr(body)))
        return reply


async def take_over(client, names):
    parts = [replace(part, validators=()) for part in select(names)]  # no operator runs to answer them
    await run.take_over(client, await run.plan_take_over(client, parts), parts)
    await cluster.install(client, Installation(parts, "unused"), timeout=0, taking_over=True)


async def hand_back(client, names):
    await run.hand_back(client, await run.plan_hand_back(client, select(names)), select(names))


async def refusal(server, action, names):
    async def fail(write):
        pytest.fail(f"it wrote {write[:2]}")

    async with Watched(server, fail) as client:
        with pytest.raises(MoorageError, match="Nothing was changed") as refused:
            await action(client, names)
    return str(refused.value)


async def test_a_stored_version_that_we_do_not_serve_is_refused_and_the_other_parts_are_offered(server, site):
    await site.define([minimal_crd(f"{others.NNF}/v1alpha11", "NnfStorageProfile"), *others.flux_crds()])

    words = ["install", "--take-over", "--parts=flux,storage", "--kubeconfig", server.kubeconfig, "-o", "json"]
    finished = sandbox.run(sandbox.MOORAGE, *words, check=False)

    said = json.loads(finished.stdout)
    assert (finished.returncode, said["steps"], [each["part"] for each in said["refusals"]]) == (1, [], ["storage"])
    assert "stored as v1alpha11, and Moorage serves v1alpha2, v1alpha1" in finished.stderr
    assert "`--parts flux` leaves that out" in finished.stderr
    assert not [each for each in await site.all(CRDS) if each["metadata"].get("labels")]


async def test_the_newer_dialect_of_fluidos_is_refused(server, site):
    await site.define([minimal_crd(others.NODECORE, kind) for kind in ("Solver", "Flavor", "Allocation")])
    await site.make(thing(others.NODECORE, "Flavor", "slice", "default"))
    await site.make(
        thing(others.NODECORE, "Solver", "new", "default", spec={"intentID": "a", "establishPeering": True})
    )
    await site.make(thing(others.NODECORE, "Allocation", "new", "default", spec={"contract": {"name": "a"}}))

    said = await refusal(server, take_over, "federation")

    assert "newer dialect of FLUIDOS, which Moorage does not serve: Flavor default/slice" in said
    assert "Solver default/new (spec.establishPeering would be lost)" in said
    assert "Allocation default/new (Object missing required field" in said


async def test_live_storage_work_in_hand_and_what_we_could_not_manage_are_refused(server, site):
    await site.define([*slinky.crds(), *others.fluidos_crds(), *others.storage_crds()])
    await site.make(others.allocated_block())
    spec = {"controllerRef": {"name": "slurm"}, "slurmd": slinky.IMAGE, "extraConf": "Weight"}
    held = {"finalizers": [f"nodeset.{slinky.GROUP}/reservation"]}
    await site.client.request(
        "DELETE", path(await site.make(thing(slinky.API, "NodeSet", "w", "default", held, spec=spec)))
    )
    running_now = {"solverPhase": {"phase": "Running"}}
    await site.make(thing(others.NODECORE, "Solver", "s", "default", spec={"intentID": "a"}, status=running_now))

    said = await refusal(server, take_over, "slurm,storage,federation")

    assert "live storage (NnfNodeBlockStorage default/default-job-0" in said
    assert "Slinky has yet to finish deleting NodeSet default/w" in said
    assert "NodeSet default/w must be put right first: spec.extraConf" in said
    assert "a purchase is under way (Solver default/s)" in said


async def test_storage_that_is_allocated_while_upstream_stops_gets_it_started_again(server, site):
    await site.define(others.storage_crds())
    manager = await site.operator("nnf-system", "nnf-controller-manager", "example/nnf-sos", others.NNF)

    async def allocate(_):
        with suppress(Conflict):
            await site.make(others.allocated_block())

    async with Watched(server, allocate) as client:
        with pytest.raises(MoorageError, match="live storage"):
            await take_over(client, "storage")

    assert (await site.get(manager))["spec"] == manager["spec"]
    assert not [each for each in await site.all(CRDS) if each["metadata"].get("labels")]


async def test_only_a_program_with_rights_on_the_kinds_counts_as_upstream(site):
    await site.operator("tenant", "lookalike", "example/flux-operator", "example.org")
    assert not await detection.conflicts(site.client, select())

    await site.operator("operator-system", "manager", "example/flux-operator", "flux-framework.org")

    assert await detection.conflicts(site.client, select()) == [
        ("flux", "Deployment operator-system/manager runs the Flux Operator")
    ]


@pytest.mark.campaign
async def test_a_take_over_and_a_hand_back_that_are_cut_off_after_each_write_end_where_they_began(server, site):
    (crd,) = others.flux_crds()
    hook = {"clientConfig": {"service": {"namespace": "gone", "name": "gone"}}, "conversionReviewVersions": ["v1"]}
    (crd,) = await site.define(
        [{**crd, "spec": {**crd["spec"], "conversion": {"strategy": "Webhook", "webhook": hook}}}]
    )
    flux = await others.mini_cluster(site, "cut")
    manager = await site.operator("cut", "manager", "example/flux-operator", "flux-framework.org")
    webhook = await site.webhook(manager, "miniclusters.example.org", "flux-framework.org", "miniclusters")
    seen = set()

    async def cut(write):
        if write not in seen and write[:2] != ("DELETE", "/api/v1/namespaces/moorage-take-over"):  # the very last
            seen.add(write)
            raise Unreachable("cut off")

    async def persevere(action):
        async with Watched(server, cut) as client:
            while True:
                with suppress(Unreachable):
                    return await action(client, "flux")

    await persevere(take_over)
    assert not await detection.conflicts(site.client, select())
    assert (await site.get(crd))["spec"]["conversion"] == {"strategy": "None"}
    await site.patch(flux.cluster, {"metadata": {"labels": {"webhook": "off"}}})
    await persevere(hand_back)

    assert len(seen) > 30
    assert [(await site.get(each))["spec"] for each in (crd, manager)] == [crd["spec"], manager["spec"]]
    assert (await site.get(webhook))["webhooks"] == webhook["webhooks"]
    assert (await site.get(flux.cluster))["metadata"]["uid"] == flux.cluster["metadata"]["uid"]
    await site.client.request("DELETE", path(webhook))


async def test_helm_uninstalls_upstreams_release_and_leaves_the_crd(server, site, tmp_path):
    """Helm 3 asks only its own record what to keep."""
    helm, (crd,) = Helm(server.kubeconfig, major=3), others.flux_crds()
    settings = thing("v1", "ConfigMap", "manager-config", "default")
    (tmp_path / "templates").mkdir()
    (tmp_path / "Chart.yaml").write_text("{apiVersion: v2, name: upstream, version: 1.0.0}")
    (tmp_path / "templates/all.yaml").write_text(yaml.safe_dump_all([crd, settings]))
    helm("install", "upstream", tmp_path, "--namespace=default")
    await site.established(crd)
    flux = await others.mini_cluster(site, "helmed")

    await take_over(site.client, "flux")
    helm("uninstall", "upstream", "--namespace=default")

    assert not await site.get(settings)
    assert "deletionTimestamp" not in (await site.get(crd))["metadata"]
    assert await site.get(flux.cluster)


async def test_a_hand_back_refuses_to_lose_a_field_and_a_purge_lifts_the_guard(server, site):
    spec = {
        "type": "object",
        "properties": {
            "size": {"type": "integer"},
            "containers": {"type": "array", "items": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}},
        },
    }
    (crd,) = await site.define([minimal_crd(others.FLUX, "MiniCluster", spec=spec)])
    mini = await site.make(thing(others.FLUX, "MiniCluster", "m", "default", spec={"size": 1, "containers": [{}]}))
    await take_over(site.client, "flux")
    assert not (await run.plan_hand_back(site.client, select("flux"))).refusals
    await eventually(lambda: _stores_gang(site, mini))

    assert "MiniCluster default/m uses spec.moorage, which the Flux" in await refusal(server, hand_back, "flux")

    await removal.uninstall(site.client, select(), purge=True)
    await eventually(lambda: _is_gone(site, crd))


@pytest.mark.campaign
async def test_a_hand_back_stores_resources_in_the_version_that_upstream_knows(site):
    (crd,) = await site.define([minimal_crd(f"{others.DWS}/v1alpha7", "Computes", status=False)])
    computes = await site.make(thing(f"{others.DWS}/v1alpha7", "Computes", "job", "default", data=[{"name": "a"}]))
    await take_over(site.client, "storage")
    await site.patch(computes, {"data": [{"name": "b"}]})
    assert (await site.get(crd))["status"]["storedVersions"] == ["v1alpha7", "v1alpha2"]

    await hand_back(site.client, "storage")

    assert (await site.get(crd))["spec"] == crd["spec"]
    assert [each["data"] for each in await site.all(path(computes, collection=True))] == [[{"name": "b"}]]


async def _stores_gang(site, mini):
    """The server takes a moment to use a new schema."""
    return (await site.patch(mini, {"spec": {"moorage": {"gang": True}}}))["spec"]["moorage"]


async def _is_gone(site, obj):
    return await site.get(obj) is None
