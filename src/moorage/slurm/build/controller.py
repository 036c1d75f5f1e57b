"""The objects of a Controller."""

from collections.abc import Sequence

from moorage.kube.builtin import Pod, Service, StatefulSet
from moorage.kube.model import Api, Manifest, Resource
from moorage.kube.ownership import digest
from moorage.slurm import names
from moorage.slurm.api import Controller
from moorage.slurm.api.controller import Persistence, ScrapeEndpoint
from moorage.slurm.build import burst_buffer, conf, pods, site
from moorage.slurm.build.files import Files
from moorage.slurm.build.merge import given, merge
from moorage.slurm.names import CONFIG_CHECK, SLURMCTLD
from moorage.slurm.versions import Version

REJECTED = 3
"""The exit code with which a check pod reports Slurm's objection."""


class ServiceMonitor(Resource, frozen=True):
    api = Api.of("monitoring.coreos.com/v1", "ServiceMonitor")
    metadata_only = True
    optional = True


def workload_name(controller: Controller) -> str:
    return f"{controller.name}-controller"


def orders_name(controller: Controller) -> str:
    return f"{controller.name}-orders"


def metadata(controller: Controller) -> Manifest:
    return pods.metadata(controller, SLURMCTLD, controller.spec.template.metadata)


def services(controller: Controller) -> list[Manifest]:
    """Each publishes unready pods, since slurmctld itself and its peers need its address before it is ready."""
    name, spec = workload_name(controller), controller.spec
    selector = SLURMCTLD.selector(controller.name)
    active = selector | ({names.ACTIVE: "true"} if spec.ha.enabled else {})
    port = {"name": SLURMCTLD.name, "port": controller.port, "targetPort": SLURMCTLD.name, "protocol": "TCP"}

    def plain(name: str, **fields: object) -> Manifest:
        body = {"publishNotReadyAddresses": True, "ports": [port], **fields}
        return Service.manifest(name, pods.metadata(controller, SLURMCTLD), spec=body)

    # Slurm stalls for seconds on a name that does not resolve, as a dead pod's does not. A Service's always does.
    each_pod = [f"{name}-{ordinal}" for ordinal in range(spec.replicas)] if spec.ha.enabled else []
    return [
        pods.service(
            name, controller, SLURMCTLD, spec.service, controller.port, selector=active, publishNotReadyAddresses=True
        ),
        plain(f"{name}-internal", clusterIP="None", selector=selector),
        *(plain(pod, selector=selector | {"statefulset.kubernetes.io/pod-name": pod}) for pod in each_pod),
    ]


def stateful_set(controller: Controller, version: Version, files: Files) -> Manifest:
    name = workload_name(controller)
    spec = {
        **pods.workload_spec(
            controller.name, SLURMCTLD, controller.spec.replicas, pod_template(controller, version, files)
        ),
        "serviceName": f"{name}-internal",
        "podManagementPolicy": "Parallel",
    }
    if claim := state_claim(controller):
        spec["volumeClaimTemplates"] = [{"metadata": {"name": "statesave"}, "spec": claim}]
    return StatefulSet.manifest(name, metadata(controller), spec=spec)


def state_claim(controller: Controller) -> Manifest | None:
    """The spec of the claim that the StatefulSet makes, if it makes one."""
    persistence = controller.spec.persistence
    if not (persistence and persistence.enabled) or persistence.existing_claim:
        return None
    claim = {key: value for key, value in persistence.to_manifest().items() if key not in ("enabled", "existingClaim")}
    claim = {key: value for key, value in claim.items() if value not in ({}, [])}
    return {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "4Gi"}}, **claim}


def pod_template(controller: Controller, version: Version, files: Files) -> Manifest:
    spec = controller.spec
    image = pods.image_of(spec.slurmctld, "spec.slurmctld")
    etc, socket = pods.mount("slurm-etc", pods.ETC, read_only=True), pods.mount("slurm-authsocket", "/run/slurmctld")
    probes = pods.probes(controller.port, "http" if version.has_http else "socket")
    if spec.ha.enabled:  # a backup calls itself unready, which would hold up every rollout
        probes["readinessProbe"] = pods.probes(controller.port, "socket")["readinessProbe"]
    state = pods.mount("statesave", conf.state_directory(controller))
    mounts = [etc, pods.mount("run", "/run"), socket, pods.LOG_MOUNT, state]
    sidecar = pods.helper(
        "reconfigure",
        "beside-slurmctld.sh",
        image,
        spec.reconfigure,
        restartPolicy="Always",
        env=pods.env(RECONFIGURE=_occasions(controller)),
        volumeMounts=[etc, socket, pods.mount("slurm-orders", "/mnt/orders", read_only=True)],
    )
    keys = (
        pods.key_file(spec.slurm_key, pods.SLURM_KEY),
        pods.key_file(spec.jwt_key, pods.JWT_KEY),
        *burst_buffer.secret_files(controller),
    )
    pod = {
        "containers": [pods.daemon(SLURMCTLD, spec.slurmctld, controller.port, volumeMounts=mounts, **probes)],
        "initContainers": [pods.log_sidecar(SLURMCTLD, image, spec.logfile), sidecar],
        "securityContext": pods.run_as(pods.SLURM_UID),
        "volumes": [
            # fsGroup adds the group's read bit, which with this mode makes the scripts executable.
            pods.projected("slurm-etc", 0o610, {"configMap": {"name": controller.config_name}}, *keys),
            {"name": "slurm-orders", "configMap": {"name": orders_name(controller)}},
            *map(pods.in_memory, ("run", "slurm-authsocket", "slurm-logfile")),
            *_state_volume(spec.persistence),
        ],
    }
    restart = {} if spec.inplace_reconfigure else {"slinky.slurm.net/slurm-config-hash": digest(files)}
    return pods.pod_template(controller.name, SLURMCTLD, spec.template, site.with_users(controller, pod), restart)


def config_check(controller: Controller, files: Files) -> tuple[Manifest, Manifest]:
    """A ConfigMap with a new configuration, and a pod that tries it in the surroundings that slurmctld has."""
    spec = controller.spec
    theirs = given(spec.template.spec)
    placement = (
        "nodeSelector",
        "tolerations",
        "imagePullSecrets",
        "priorityClassName",
        "runtimeClassName",
        "hostAliases",
    )
    settings = {key: theirs[key] for key in (*placement, "securityContext") if key in theirs}
    # A claim may be attachable to one node only, and the running slurmctld has it.
    volumes = [
        {"name": each["name"], "emptyDir": {}} if each.keys() & {"persistentVolumeClaim", "ephemeral"} else each
        for each in theirs.get("volumes", ())
    ]
    wanted = ("env", "envFrom", "securityContext", "volumeMounts", "resources")
    container = {key: value for key, value in given(spec.slurmctld).items() if key in wanted}
    image = pods.image_of(spec.slurmctld, "spec.slurmctld")
    name = f"{controller.name}-check-{digest([files, settings, volumes, container, image])[:8]}"
    mounts = [
        pods.mount("candidate", "/mnt/candidate", read_only=True),
        *(pods.mount(volume, path) for volume, path in (("slurm-etc", pods.ETC), ("run", "/run"))),
    ]
    pod = {
        "restartPolicy": "Never",
        "automountServiceAccountToken": False,
        "securityContext": pods.run_as(pods.SLURM_UID),
        "containers": [pods.helper("check", "check-config.sh", image, container, volumeMounts=mounts)],
        "volumes": [{"name": "candidate", "configMap": {"name": name}}, *map(pods.in_memory, ("slurm-etc", "run"))],
    }
    labels = {"labels": CONFIG_CHECK.labels(controller.name)}
    return files.config_map(name, labels), Pod.manifest(name, labels, spec=merge(pod, {**settings, "volumes": volumes}))


def service_monitor(controller: Controller) -> Manifest:
    monitor = controller.spec.metrics.service_monitor
    endpoints: Sequence[ScrapeEndpoint] = monitor.endpoints or [
        ScrapeEndpoint(path=f"/metrics/{what}") for what in ("jobs", "nodes", "partitions", "scheduler")
    ]
    scrapes = [
        {"port": SLURMCTLD.name, "scheme": "http", "path": each.path}
        | given(
            {
                "interval": each.interval or monitor.interval,
                "scrapeTimeout": each.scrape_timeout or monitor.scrape_timeout,
            }
        )
        for each in endpoints
    ]
    # All of the Controller's Services have the same labels, and one of them is enough.
    main = {"sourceLabels": ["__meta_kubernetes_service_name"], "regex": workload_name(controller), "action": "keep"}
    spec = {
        "selector": {"matchLabels": SLURMCTLD.selector(controller.name)},
        "endpoints": [{**scrape, "relabelings": [main]} for scrape in scrapes],
    }
    return ServiceMonitor.manifest(
        workload_name(controller), pods.metadata(controller, SLURMCTLD, monitor.metadata), spec=spec
    )


def _occasions(controller: Controller) -> str:
    """A backup has kept the workers up to date, and a reconfiguration would only prolong the hand-back."""
    if not controller.spec.inplace_reconfigure:
        return "start"
    return "change" if controller.spec.ha.enabled else "start,change"


def _state_volume(persistence: Persistence | None) -> list[Manifest]:
    if not (persistence and persistence.enabled):
        return [{"name": "statesave", "emptyDir": {}}]
    claim = persistence.existing_claim
    return [{"name": "statesave", "persistentVolumeClaim": {"claimName": claim}}] if claim else []
