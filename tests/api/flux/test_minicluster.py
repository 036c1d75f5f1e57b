"""The controller against a real API server. The tests play the Job controller and the kubelet."""

import base64
import json
import re

import pytest

from moorage.flux.api import MiniCluster
from moorage.flux.build import curve
from moorage.kube.errors import Refused
from moorage.kube.model import Api, Key
from moorage.kube.model.builtin import ConfigMap, Event, Job, Pod, Secret, Service
from tests.support import flux
from tests.support.asking import blames
from tests.support.waiting import eventually

RUNNING = {"name": "job", "image": "app", "imageID": "", "ready": True, "restartCount": 0, "started": True}


async def launch(here, name="job", **spec):
    await here.apply(flux.manifest(name, **spec))
    await here.reaches(MiniCluster, name, "Starting")
    return await here.has(Job, name)


async def add_pod(here, job, index, *, joined=False, **spec):
    name, template = f"{job['metadata']['name']}-{index}-abcde", job["spec"]["template"]
    owner = {"apiVersion": "batch/v1", "kind": "Job", "controller": True}
    metadata = {
        "labels": template["metadata"]["labels"],
        "annotations": {"batch.kubernetes.io/job-completion-index": str(index)},
        "ownerReferences": [owner | {key: job["metadata"][key] for key in ("name", "uid")}],
    }
    await here.apply(Pod.manifest(name, metadata, spec=template["spec"] | spec))
    if joined:
        status = {"phase": "Running", "containerStatuses": [{**RUNNING, "state": {"running": {}}}]}
        await here.patch(Pod, name, {"status": status}, "status")
    return name


async def end_job(here, type, reason="", message="", name="job"):
    condition = {"type": type, "status": "True", "reason": reason, "message": message}
    await here.patch(Job, name, {"status": {"conditions": [condition]}}, "status")


async def remove(here, kind, name):
    await here.client.delete(kind.api, Key(here.name, name))


async def has_event(here, words):
    async def found():
        return any(words in event.message for event in await here.client.list(Event, here.name))

    await eventually(found)


async def test_the_conditions_follow_the_cluster_and_size_is_there_from_the_start(here):
    job = await launch(here, size=2, maxSize=4, runner={"command": "true"})
    cluster = await here.get(MiniCluster, "job")
    scale = json.loads(await here.client.request("GET", MiniCluster.api.path(here.name, "job", "scale")))
    assert flux.holding(cluster) == {"JobWaitingForResources"}
    assert {"size": 2, "maximumSize": 4, "jobid": ""}.items() <= cluster["status"].items()
    assert scale["status"] == {"replicas": 2, "selector": "hpa-selector=job"}

    for index in (0, 1):
        await add_pod(here, job, index, joined=True)
    await here.has(MiniCluster, "job", lambda found: found["status"]["moorage"]["brokers"] == 2)
    assert flux.holding(await here.get(MiniCluster, "job")) == {"Ready", "JobRunning", "JobMiniClusterReady"}

    await end_job(here, "SuccessCriteriaMet")
    await here.reaches(MiniCluster, "job", "Succeeded")
    assert flux.holding(await here.get(MiniCluster, "job")) == {"JobFinished"}


async def test_the_outcome_outlasts_the_job_and_no_job_is_made_twice(here):
    for name in ("failed", "running"):
        await launch(here, name, runner={"command": "true"})
    blame = f"Container failed for pod {here.name}/failed-0-x failed with exit code 7 matching FailJob rule at index 0"
    await end_job(here, "FailureTarget", "PodFailurePolicy", blame, "failed")
    await here.has(MiniCluster, "failed", lambda found: found["status"]["moorage"].get("exitCode") == 7)

    for name in ("failed", "running"):
        await remove(here, Job, name)

    await here.reaches(MiniCluster, "running", "JobDeleted")
    await here.patch(MiniCluster, "failed", {"spec": {"deadlineSeconds": 5}})
    await here.reaches(MiniCluster, "failed", "Failed", "JobFailed")
    await here.has_only(Job)


async def test_only_the_jobs_own_pods_are_marked(here):
    job = await launch(here, size=2, flux={"minimalService": True})
    await here.apply(Pod.manifest("job-0-other", {"labels": {"job-name": "job"}}, spec=job["spec"]["template"]["spec"]))

    lead, worker = [
        await here.has(Pod, await add_pod(here, job, index), lambda pod: "job-index" in pod["metadata"]["labels"])
        for index in (0, 1)
    ]

    def marks(pod):
        labels = pod["metadata"]["labels"]
        conditions = [each["type"] for each in pod["status"].get("conditions", ())]
        return labels.get("job-index"), labels.get("moorage.hpc/subdomain"), conditions

    assert marks(lead) == ("0", "flux-service", [])
    assert marks(worker) == ("1", None, ["moorage.hpc/Replaceable"])
    assert marks(await here.get(Pod, "job-0-other")) == (None, None, [])


async def test_cleanup_follows_the_clusters_own_job_and_leaves_an_event(here):
    for name in ("job", "job-0"):
        await launch(here, name, cleanup=True)
    when = "2026-01-01T00:00:00Z"
    conditions = [{"type": type, "status": "True"} for type in ("SuccessCriteriaMet", "Complete")]

    status = {"conditions": conditions, "startTime": when, "completionTime": when}
    await here.patch(Job, "job-0", {"status": status}, "status")

    await here.has_only(MiniCluster, "job")
    await has_event(here, "the instance was shut down")


@pytest.mark.parametrize("given", ["", curve.generate("x")], ids=["generated", "given"])
async def test_the_key_is_in_a_secret_only_and_is_never_replaced(here, installed, given):
    await launch(here, flux={"curveCert": given})
    secret = await here.get(Secret, "job-curve")
    key = re.search(r'secret-key = "(.*)"', base64.b64decode(secret["data"]["curve.cert"]).decode())[1]
    scripts = await here.get(ConfigMap, "job-entrypoint")

    await remove(here, ConfigMap, "job-entrypoint")
    assert (await here.has(ConfigMap, "job-entrypoint"))["data"] == scripts["data"]
    await remove(here, Secret, "job-curve")

    if given:
        assert (await here.has(Secret, "job-curve"))["data"] == secret["data"]
    else:
        assert "job-curve is gone" in await here.reaches(MiniCluster, "job", "KeyLost", "ObjectsReady")
        assert await here.get(Secret, "job-curve") is None
    job = await here.get(Job, "job")
    assert key not in "".join([*scripts["data"].values(), *job["metadata"]["annotations"].values()])
    assert key not in installed.read_text()


async def test_an_edit_that_cannot_apply_says_so_and_the_rest_still_does(here):
    job = await launch(here, maxSize=3, runner={"command": "echo one"})
    scripts = await here.get(ConfigMap, "job-entrypoint")
    await here.patch(Job, "job", {"spec": {"suspend": True}})
    edited = flux.manifest(size=2, maxSize=1, deadlineSeconds=60, runner={"command": "echo 'two"})

    applied = here.kubectl("apply", "--server-side", "--force-conflicts", "-f", "-", objects=[edited])

    fields = "spec.containers[0].command, spec.maxSize"
    assert fields in applied.stderr
    assert fields in await here.reaches(MiniCluster, "job", "NeedsNewCluster", "SpecApplied")
    await has_event(here, fields)
    changed = {"parallelism": 2, "completions": 2, "activeDeadlineSeconds": 60, "suspend": True}
    assert (await here.get(Job, "job"))["spec"] == job["spec"] | changed
    assert (await here.get(ConfigMap, "job-entrypoint"))["data"] == scripts["data"]


@pytest.mark.parametrize(
    ("spec", "asked", "given"),
    [({"maxSize": 4}, 9, 4), ({}, 9, 3), ({"minSize": 2}, 1, 2), ({}, 0, 1)],
    ids=["above maxSize", "above the first size", "below minSize", "zero"],
)
async def test_a_size_out_of_bounds_is_named_and_set_to_the_nearest(here, spec, asked, given):
    await launch(here, size=3, **spec)

    here.kubectl("scale", "minicluster/job", f"--replicas={asked}")

    cluster = await here.has(MiniCluster, "job", lambda found: found["spec"]["size"] == given)
    (condition,) = (each for each in cluster["status"]["conditions"] if each["type"] == "SizeInBounds")
    assert condition["message"].startswith(f"spec.size: {asked} is ")
    assert (await here.get(Job, "job"))["spec"]["completions"] == given
    await has_event(here, condition["message"])
    here.kubectl("scale", "minicluster/job", f"--replicas={2 if given != 2 else 3}")
    await here.has(MiniCluster, "job", lambda found: "SizeInBounds" not in json.dumps(found["status"]))


async def test_no_pod_leaves_while_flux_cannot_be_asked_unless_a_timeout_says_so(here):
    job = await launch(here, size=2)
    for index in (0, 1):
        await add_pod(here, job, index, joined=True)
    await here.reaches(MiniCluster, "job", "Ready")

    here.kubectl("scale", "minicluster/job", "--replicas=1")

    await here.reaches(MiniCluster, "job", "FluxUnreachable", "Draining")
    assert (await here.get(Job, "job"))["spec"]["parallelism"] == 2
    await here.patch(MiniCluster, "job", {"spec": {"moorage": {"drainTimeoutSeconds": 0}}})
    await here.has(Job, "job", lambda found: found["spec"]["parallelism"] == 1)


async def test_a_pod_that_has_a_node_is_drained_before_its_kubelet_has_reported_it(here):
    job = await launch(here, size=3)
    await add_pod(here, job, 0, joined=True)
    for name in (await add_pod(here, job, 1, nodeName="node1"), await add_pod(here, job, 2)):
        await here.has(Pod, name, lambda pod: "job-index" in pod["metadata"]["labels"])

    here.kubectl("scale", "minicluster/job", "--replicas=2")
    await here.has(Job, "job", lambda found: found["spec"]["parallelism"] == 2)
    here.kubectl("scale", "minicluster/job", "--replicas=1")

    await here.reaches(MiniCluster, "job", "FluxUnreachable", "Draining")
    assert (await here.get(Job, "job"))["spec"]["parallelism"] == 2


async def test_many_clusters_share_a_service_that_has_few_owners(here):
    for number in range(20):
        await here.apply(flux.manifest(f"c{number}"))
    for number in range(20):
        await here.reaches(MiniCluster, f"c{number}", "Starting")
    owners = (await here.get(Service, "flux-service"))["metadata"]["ownerReferences"]
    assert len(owners) == 16

    await remove(here, MiniCluster, owners[0]["name"])
    await here.patch(Service, "flux-service", {"metadata": {"ownerReferences": owners[1:]}})  # as the collector would

    await here.has(Service, "flux-service", lambda found: len(found["metadata"]["ownerReferences"]) == 16)


@pytest.mark.parametrize(
    "foreign",
    [
        Service.manifest("flux-service", spec={"clusterIP": "None"}),
        ConfigMap.manifest("job-entrypoint"),
        Secret.manifest("job-curve"),
        Pod.manifest("job-services", spec={"containers": [{"name": "a", "image": "a"}]}),
    ],
    ids=lambda each: each["kind"],
)
async def test_a_foreign_object_is_reported_and_never_adopted(here, foreign):
    api, name = Api.of("v1", foreign["kind"]), foreign["metadata"]["name"]
    await here.client.request("POST", api.path(here.name), foreign)
    before = await here.get(api, name)

    await here.apply(flux.manifest(services=[{"name": "db"}]))

    assert name in await here.reaches(MiniCluster, "job", "NameTaken")
    assert (await here.get(api, name), await here.get(Job, "job")) == (before, None)
    await here.client.delete(api, Key(here.name, name))
    await here.has(Job, "job")


async def test_a_cluster_made_again_waits_for_what_the_last_one_left(here):
    old = await launch(here)
    await remove(here, MiniCluster, "job")

    await here.apply(flux.manifest())
    assert "earlier MiniCluster" in await here.reaches(MiniCluster, "job", "Starting")
    await remove(here, Job, "job")
    await remove(here, Secret, "job-curve")

    await here.has(Job, "job", lambda found: found["metadata"]["uid"] != old["metadata"]["uid"])


async def test_pods_that_kubernetes_refuses_or_cannot_mount_are_explained(here):
    here.kubectl("label", "namespace", here.name, "pod-security.kubernetes.io/enforce=baseline")
    await launch(here, "refused", runner={"securityContext": {"privileged": True}})
    job = await launch(here, runner={"volumes": {"a": {"secretName": "absent", "path": "/a"}}})

    await here.patch(Job, "refused", {"status": {"startTime": job["metadata"]["creationTimestamp"]}}, "status")
    await add_pod(here, job, 0)

    assert "violates PodSecurity" in await here.reaches(MiniCluster, "refused", "Blocked")
    assert "Secret absent, which spec.containers[0].volumes.a" in await here.reaches(MiniCluster, "job", "Blocked")
    await blames(here.client, "minicluster/job", here.name, "MissingSecret", "Secret/absent")


async def test_a_pod_whose_node_restarted_during_its_start_is_replaced_and_those_that_start_are_not(here):
    job = await launch(here, size=4)

    async def add_starting(index, has_sandbox, state):
        name, sandbox = await add_pod(here, job, index), {"type": "PodReadyToStartContainers", "status": has_sandbox}
        view = {**RUNNING, "name": "flux-view", "ready": False, "started": False, "state": state}
        await here.patch(Pod, name, {"status": {"conditions": [sandbox], "initContainerStatuses": [view]}}, "status")
        return name

    starting = [
        await add_starting(0, "False", {"waiting": {"reason": "PodInitializing"}}),
        await add_starting(1, "True", {"waiting": {}}),
    ]
    await add_starting(2, "False", {"waiting": {}})
    await add_starting(3, "False", {"terminated": {"exitCode": 0}})

    await here.has_only(Pod, *starting)
    await has_event(here, "was cut short")
    await here.reaches(MiniCluster, "job", "Starting")


async def test_a_field_with_no_effect_gets_a_warning_and_a_condition(here):
    applied = here.kubectl("apply", "-f", "-", objects=[flux.manifest(pod={"resources": {"cpu": 1}})])

    assert "spec.pod.resources: has no effect" in applied.stderr
    assert "spec.pod.resources" in await here.reaches(MiniCluster, "job", "Remarks", "AsSpecified")
    assert "overhead" not in (await here.get(Job, "job"))["spec"]["template"]["spec"]


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"size": 0}, "spec.size: must be at least 1"),
        ({"size": -1}, "spec.size"),
        ({"backoffLimit": -1}, "spec.backoffLimit"),
        ({"runner": {"resources": {"limits": {"cpu": "two"}}}}, "spec.containers[0].resources.limits.cpu"),
        ({"pod": {"tolerations": [{"operator": "Maybe"}]}}, "tolerations[0].operator"),
        ({"jobLabels": {"a b": "c"}}, "metadata.labels"),
        ({"services": [{"name": "db", "imagePullPolicy": "Often"}]}, "spec.services: make a pod"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
async def test_an_invalid_spec_is_refused_at_apply(here, spec, words):
    with pytest.raises(Refused, match=re.escape(words)):
        await here.apply(flux.manifest(**spec))


async def test_an_invalid_spec_that_got_past_admission_gets_a_condition_and_an_event(here):
    await here.apply(flux.manifest(moorage={"curveCertSecret": "later"}))
    await here.reaches(MiniCluster, "job", "SecretNotFound")

    here.kubectl("scale", "minicluster/job", "--replicas=0")

    assert await here.reaches(MiniCluster, "job", "InvalidSpec") == "spec.size: must be at least 1"
    await has_event(here, "spec.size: must be at least 1")


async def test_a_researcher_may_run_clusters_but_not_use_a_secret_they_cannot_read(here):
    here.kubectl("create", "rolebinding", "r", "--clusterrole=moorage-researcher", "--user=ada")

    def create(**spec):
        return here.kubectl("create", "--as=ada", "-f", "-", objects=[flux.manifest(**spec)], check=False)

    await eventually(lambda: "may not get Secret keys" in create(moorage={"curveCertSecret": "keys"}).stderr)
    assert create().returncode == 0


EVICT, DISRUPT = "cluster-autoscaler.kubernetes.io/safe-to-evict", "karpenter.sh/do-not-disrupt"


def staying(metadata):
    return [metadata.get("annotations", {}).get(key) for key in (EVICT, DISRUPT)]


async def test_node_autoscalers_are_kept_from_every_pod_until_the_end_unless_the_user_lets_them(here):
    services = [{"name": "db", "image": "db"}]
    job = await launch(here, size=2, services=services)
    own = await launch(here, "own", pod={"annotations": {EVICT: "true"}})

    assert staying(job["spec"]["template"]["metadata"]) == ["false", "true"]
    assert staying(own["spec"]["template"]["metadata"]) == ["true", "true"]
    await here.has(Pod, "job-services", lambda pod: staying(pod["metadata"]) == ["false", "true"])
    await end_job(here, "SuccessCriteriaMet")
    met = [{"type": type, "status": "True"} for type in ("SuccessCriteriaMet", "Complete")]
    times = dict.fromkeys(("startTime", "completionTime"), "2026-01-01T00:00:00Z")
    await here.patch(Job, "job", {"status": {"conditions": met, **times}}, "status")
    await here.has(Pod, "job-services", lambda pod: staying(pod["metadata"]) == [None, None])


async def test_pods_that_an_earlier_release_made_are_protected_where_they_run(here):
    job = await launch(here, size=2)

    name = await add_pod(here, job, 0, joined=True)  # which has none of the template's annotations

    await here.has(Pod, name, lambda pod: staying(pod["metadata"]) == ["false", "true"])
    await here.patch(Pod, name, {"metadata": {"annotations": {EVICT: "true", DISRUPT: None}}})
    pod = await here.has(Pod, name, lambda pod: staying(pod["metadata"]) == ["true", "true"])
    assert "deletionTimestamp" not in pod["metadata"]
    assert (await here.get(Job, "job"))["metadata"]["generation"] == 1


async def test_a_storage_failure_is_explained_by_its_reason_after_the_workflow_has_gone(here):
    await launch(here)
    ready = {"type": "Ready", "status": "False", "reason": "StorageFailed", "message": "in any words"}
    conditions = [ready, ready | {"type": "JobFinished", "status": "True"}]

    status = {"conditions": conditions, "moorage": {"storageFailure": "CopyInFailed"}}
    await here.patch(MiniCluster, "job", {"status": status}, "status")

    await blames(here.client, "minicluster/job", here.name, "CopyFailed", "#DW copy_in", words="in any words")


@pytest.mark.parametrize("subdomain", ["flux-service", "job"], ids=["older", "newer"])
async def test_an_adopted_cluster_keeps_the_service_that_its_flux_operator_chose(here, subdomain):
    pod = {"subdomain": subdomain, "restartPolicy": "OnFailure", "containers": [{"name": "job", "image": "app"}]}
    await here.apply(Job.manifest("job", spec={"template": {"spec": pod}}))
    await here.apply(Service.manifest(subdomain, spec={"clusterIP": "None"}))
    await here.apply(ConfigMap.manifest("job-entrypoint"))
    await here.apply(flux.manifest(network={"disableAffinity": True}))
    await here.reaches(MiniCluster, "job", "NameTaken")
    owner = (await here.client.get(MiniCluster, Key(here.name, "job"))).as_owner()

    await here.patch(Job, "job", {"metadata": {"ownerReferences": [owner]}})

    await here.reaches(MiniCluster, "job", "KeptAsFound", "Adopted")
    cluster = await here.get(MiniCluster, "job")
    assert not {"ObjectsReady", "SpecApplied"} & {each["type"] for each in cluster["status"]["conditions"]}
    assert cluster["spec"]["network"]["headlessName"] == subdomain
