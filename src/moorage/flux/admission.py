"""What is checked when a MiniCluster is applied."""

from moorage.flux import remarks, validation
from moorage.flux.api import MiniCluster
from moorage.flux.build import pods
from moorage.flux.extension import Elsewhere, Storage
from moorage.flux.plan import edits, size
from moorage.kube.admission import Review
from moorage.kube.builtin import Job, Pod, Secret
from moorage.kube.flaws import gathered


async def check(storage: Storage, elsewhere: Elsewhere, new: MiniCluster, review: Review) -> None:
    old, spec = review.previous(MiniCluster), new.spec
    if old and old.status.maximum_size:
        return await _check_edit(old, new, review)
    with gathered() as flaws:
        with flaws.apart():
            validation.check(new)
        if spec.moorage.directives:
            with flaws.apart():
                await storage.check(new, review)
        with flaws.apart():
            await elsewhere.check(new, review)
        review.warnings += remarks.on(spec)
        if name := spec.moorage.curve_cert_secret:
            await review.require_access("get", Secret, name, "spec.moorage.curveCertSecret")
    # Kubernetes knows the rules of all that is passed through: labels, tolerations, resources, and so on.
    with gathered() as flaws:
        if objection := await review.objection_to(Job, pods.job(new), made_from=spec):  # its name is checked above
            flaws.add("spec", f"makes a Job that Kubernetes refuses: {objection.cause}")
        if spec.services and (objection := await review.objection_to(Pod, pods.services_pod(new))):
            flaws.add("spec.services", f"make a pod that Kubernetes refuses: {objection.cause}")
    return None


async def _check_edit(old: MiniCluster, new: MiniCluster, review: Review) -> None:
    """Nothing typed into a cluster that has started can harm it, so its author is told and not refused."""
    job = await review.load(Job, new.name)
    if job is None or edits.LAUNCHED not in job.metadata.annotations:
        return
    launched = edits.launched(old, job).spec
    if fields := edits.unapplied(launched, edits.without_key(new.spec)):
        review.warnings.append(edits.explain(fields))
    if objection := size.objection(launched, new.spec.size):
        review.warnings.append(objection)
