"""`#DW` lines for Slurm's jobs."""

from moorage.bridges.slurm_storage import admission, explain, extension, kept_results, metering, routes, script_check
from moorage.framework.part import Part
from moorage.framework.problems import ScriptCheck
from moorage.storage.api import DWDirectiveRule

PART = Part(
    name="slurm-storage",
    joins=["slurm", "storage"],
    reconcilers=[kept_results.RECONCILER],
    validators=admission.VALIDATORS,
    provides=[extension.JobStorage(), extension.PersistentHosts(), explain.Explainer(), metering.SlurmOwners()],
    routes=routes.routes,
    script_check=ScriptCheck(script_check.check, reads=[DWDirectiveRule]),
)
