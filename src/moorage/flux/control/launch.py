"""Creates or adopts a cluster's Job, and maintains the objects that its pods need."""

from moorage.flux.api import MiniCluster, Reason, names
from moorage.flux.api.minicluster import Network
from moorage.flux.build import children, curve, entrypoints, pods
from moorage.flux.control import gang
from moorage.flux.control.extension import StorageExtension
from moorage.flux.plan import backfill, edits, validation
from moorage.framework import adoption
from moorage.framework.network import ClusterNetwork
from moorage.kube.errors import InvalidSpec, Waiting
from moorage.kube.model import CommonReason, Key, R, pod_spec
from moorage.kube.model.builtin import ConfigMap, Job, Namespace, Pod, Secret, Service
from moorage.kube.runtime import Context, require, together

_REPLACE_AFTER_SECONDS = 30


async def start(cluster: MiniCluster, ctx: Context) -> Job:
    """The Job comes last: once it exists, the spec is fixed and the program may run."""
    validation.check(cluster)
    cluster = backfill.with_default(cluster, ctx.get(Namespace, Key("", cluster.namespace)))
    _own(Job, cluster.name, cluster, ctx)
    if cluster.spec.services:
        _own(Pod, names.services_pod(cluster), cluster, ctx)
    objects = children.of(cluster, ctx.provided(ClusterNetwork), edits.record(cluster.spec))
    scripts, service, *_, job = objects  # the others follow the Job
    await together([ctx.apply(scripts), ctx.share(service), _provide_key(cluster, ctx)])
    if cluster.spec.moorage.directives:
        job["spec"]["template"] = await ctx.provided(StorageExtension).prepare(cluster, job["spec"]["template"], ctx)
    async with gang.turn(cluster, ctx):
        return await ctx.create(Job, job)


async def adopt(cluster: MiniCluster, job: Job, ctx: Context) -> tuple[MiniCluster, Job]:
    """Gives a Job that the Flux Operator made the record of its spec that our own have from the start."""
    scripts = ctx.get(ConfigMap, names.entrypoint(cluster))
    if edits.LAUNCHED not in job.metadata.annotations and (scripts is None or adoption.is_inherited(scripts)):
        cluster = await _keep_headless_name(cluster, job, ctx)
        record = edits.record(edits.as_found(cluster)) | {adoption.ADOPTED: "true"}
        job = await ctx.patch(job, {"metadata": {"annotations": record}})
    if edits.is_adopted(job):
        adoption.note_spared(ctx, f"Job {job.name} runs to its end as the Flux Operator made it")
    return cluster, job


async def _keep_headless_name(cluster: MiniCluster, job: Job, ctx: Context) -> MiniCluster:
    """Newer Flux Operators default it to the cluster's name. Unless the spec says so, our default would replace it."""
    pod = (await ctx.client.get_json(job))["spec"]["template"]["spec"]
    if pod.get("subdomain") == cluster.name and names.subdomain(cluster.spec) == Network().headless_name:
        return await ctx.patch(cluster, {"spec": {"network": {"headlessName": cluster.name}}})
    return cluster


async def check_adopted(launched: MiniCluster, ctx: Context) -> None:
    """Its pods need the Flux Operator's scripts, key and Services, so those stay as they are."""
    for kind, name in ((ConfigMap, names.entrypoint(launched)), (Service, names.subdomain(launched.spec))):
        if ctx.get(kind, name) is None:
            problem = f"{kind.api.kind} {name}, which the Flux Operator made, is gone, so no new pod can join"
            raise Waiting(Reason.OBJECT_LOST, f"{problem}: put it back, or delete the cluster and apply it again")


async def provide(launched: MiniCluster, ctx: Context) -> None:
    """Scripts that exist stay as they are: a newer operator's might not suit the pods of this Job."""
    if ctx.get(ConfigMap, names.entrypoint(launched)) is None:
        await ctx.apply(entrypoints.config_map(launched, ctx.provided(ClusterNetwork)))
    await ctx.share(children.headless_service(launched))


def keep_all(ctx: Context) -> None:
    for kind in (ConfigMap, Service):
        for child in ctx.children(kind):
            ctx.keep(kind, child.name)


async def restore_key(cluster: MiniCluster, launched: MiniCluster, ctx: Context) -> None:
    """With another key, new pods would silently fail to join. So a generated key that is lost is only reported."""
    name = names.curve_secret(launched)
    if ctx.get(Secret, name):
        return
    given = launched.spec.flux.curve_cert
    if not given or given != edits.without_key(cluster.spec).flux.curve_cert:
        remedy = f"put back its key {names.CURVE_KEY}, which every running pod has in {names.SCRIPTS}"
        raise Waiting(Reason.KEY_LOST, f"Secret {name} is gone, so no new pod can start: {remedy}")
    await ctx.create(Secret, children.curve_secret(launched, cluster.spec.flux.curve_cert))


async def provide_services_pod(launched: MiniCluster, ctx: Context) -> None:
    if not launched.spec.services:
        return
    pod = _own(Pod, names.services_pod(launched), launched, ctx)
    if pod is None:
        await ctx.create(Pod, pods.services_pod(launched))
    elif pod.status.phase == "Failed":
        if launched.spec.pod.restart_policy != "Never":  # evicted or rejected, so it gets another, but not at once
            left = _REPLACE_AFTER_SECONDS - (ctx.now - (pod.metadata.creation_timestamp or ctx.now)).total_seconds()
            if left > 0:
                ctx.wake_in(left)
            else:
                await ctx.delete(pod)
        problem = f"pod {pod.name} has failed: {pod.status.message or 'see its log'}"
        raise Waiting(Reason.SERVICES_DOWN, problem, pod.reference)
    elif pod.trouble:
        raise Waiting(Reason.SERVICES_DOWN, pod.trouble, pod.reference)


async def annotate_services_pod(launched: MiniCluster, ctx: Context, *, protect: bool) -> None:
    """Autoscalers must spare it while the instance runs. It outlasts that, and must not keep its node for ever."""
    if (pod := ctx.get(Pod, names.services_pod(launched))) and pod.is_child_of(launched):
        ours = pod_spec.STAY.items() & pod.metadata.annotations.items()
        removal = {key: None for key, _ in ours if key not in launched.spec.pod.annotations}
        if change := pod_spec.missing_annotations(pod) if protect else removal:
            await ctx.patch(pod, {"metadata": {"annotations": change}}, unchanged=False)


async def provide_sidecar_services(launched: MiniCluster, ctx: Context) -> None:
    """Two clusters cannot share such a name, since it would lead to the sidecars of both."""
    clashes = []
    for sidecar in (sidecar for sidecar in launched.spec.sidecars.values() if sidecar.ports):
        other = f"{launched.name}-{sidecar.name}"[:63].rstrip("-")
        try:
            await ctx.apply(children.sidecar_service(launched, sidecar, sidecar.name))
        except Waiting as taken:
            await ctx.apply(children.sidecar_service(launched, sidecar, other))
            clashes.append(f"{taken}; until then, the sidecar is at Service {other}")
        ctx.keep(Service, other)  # whoever has learnt that name can go on using it
    if clashes:
        raise Waiting(CommonReason.NAME_TAKEN, "; ".join(clashes))


async def _provide_key(cluster: MiniCluster, ctx: Context) -> None:
    name, given = names.curve_secret(cluster), curve.normalised(cluster.spec.flux.curve_cert)
    if cluster.spec.moorage.curve_cert_secret:
        field = "spec.moorage.curveCertSecret"
        text = (await require(ctx, Secret, name, field)).data.get(names.CURVE_KEY, b"").decode(errors="replace")
        if error := curve.format_error(text):
            raise InvalidSpec(field, f"the key {names.CURVE_KEY} of Secret {name} is not a curve certificate: {error}")
    elif _own(Secret, name, cluster, ctx) is None:
        await ctx.create(Secret, children.curve_secret(cluster, given or curve.generate(names.host(cluster, 0))))
    elif given and (old := await ctx.load(Secret, name)) and old.data != {names.CURVE_KEY: given.encode()}:
        await ctx.delete(old)
        raise Waiting(Reason.STARTING, "spec.flux.curveCert has changed, and its Secret is being replaced")


def _own(kind: type[R], name: str, cluster: MiniCluster, ctx: Context) -> R | None:
    """The cluster's object of this name, if it has one. Someone else's is never adopted, so the pass waits."""
    found = ctx.get(kind, name)
    if found is None or found.is_child_of(cluster):
        return found
    owner, title = found.controller, f"{kind.api.kind} {name}"
    if owner and (owner.kind, owner.name) == (cluster.api.kind, cluster.name):
        raise Waiting(Reason.STARTING, f"{title} of an earlier MiniCluster of this name is being removed")
    raise Waiting(CommonReason.NAME_TAKEN, f"{title} already exists and is not this cluster's: remove or rename one")
