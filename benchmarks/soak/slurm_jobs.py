"""Slurm jobs that copy data, of which some fail to at first."""

import asyncio
import os
from collections import defaultdict
from contextlib import suppress

from benchmarks.figures import Figure
from benchmarks.soak.faults import SPARED
from benchmarks.soak.stream import TIMEOUT, Stream, with_retries
from moorage.storage.api import NnfNodeBlockStorage, Workflow, names
from tests.support import documents
from tests.support.waiting import eventually
from tests.support.yard import on

_ACTIVE = ("PENDING", "CONFIGURING", "RUNNING", "COMPLETING", "STAGE_OUT")
_ONE_IN = 4
_CLOSE = "mkdir -m 555 /shared/soak/{name}"


def _slurm_cluster():
    objects = documents.example("slurm.yaml")
    for kind in ("Controller", "RestApi", "LoginSet"):
        documents.spec_of(objects, kind)["template"] = {"spec": on(SPARED)}
    documents.spec_of(objects, "NodeSet")["replicas"] = 3
    return objects


class SlurmJobs(Stream):
    """Each has a file of its own copied in, copies it on its scratch space, and has that copied out.

    Some close their destination. It is opened once their results are kept, and nobody asks for a retry.
    """

    title, lanes, objects = "Slurm jobs with scratch space", 3, _slurm_cluster()
    _SCRIPT = """#!/bin/sh
#SBATCH --no-requeue --job-name={name} --output=/dev/null
#DW jobdw type=xfs capacity=32MiB name=work
#DW copy_in source=/shared/soak/{name}.in destination=$DW_JOB_work/in
#DW copy_out source=$DW_JOB_work/out destination=/shared/soak/{name}/
sleep 5 && cp "$DW_JOB_work/in" "$DW_JOB_work/out"
{last}
"""

    async def prepare(self):
        def note(block):
            self._storage[block.metadata.labels[f"{names.WORKFLOW}.name"]].add(block.namespace.removesuffix("-nvme"))

        def reopen(workflow):
            if workflow.spec.moorage.kept and (name := self._names.get(str(workflow.spec.job_id))):
                self._kept.add(name)
                with suppress(FileNotFoundError):  # its node was killed before it had got so far
                    (self._files / name).chmod(0o755)

        self._files, self._storage = self.box.state.shared / "soak", defaultdict(set)
        self._names, self._kept, self._compared, self._differing = {}, set(), 0, 0
        self._files.mkdir()
        self._files.chmod(0o777)
        self.box.kubectl("apply", "-f", documents.EXAMPLES / "shared.yaml")
        await self.cluster.settles()
        await self.follow(NnfNodeBlockStorage, note)
        await self.follow(Workflow, reopen)

    async def job(self, name):
        async def ended():
            record = await self._shell(f"squeue -h --states=all -j{number} -O State:20,SystemComment:999")
            state, _, comment = record.removesuffix("(null)").strip().partition(" ")
            is_staging_out = state == "COMPLETED" and not (comment or any(self._files.glob(f"{name}/*/out")))
            return not (state in _ACTIVE or is_staging_out) and (state, comment.strip())

        (self._files / f"{name}.in").write_bytes(sent := os.urandom(4 * 2**20))
        closes = int(name[1:]) % _ONE_IN == 1
        script = self._SCRIPT.format(name=name, last=_CLOSE.format(name=name) if closes else "")
        number = await with_retries(lambda: self._shell("sbatch --parsable", input=script))
        self._names[number] = name
        state, comment = await eventually(ended, timeout=TIMEOUT, interval=2)
        self.nodes[name] = self._storage[f"bb{number}"]
        if closes and state == "COMPLETED":
            await eventually(lambda: any(self._files.glob(f"{name}/*/out")), timeout=TIMEOUT, interval=2)
        staged = [path.read_bytes() for path in self._files.glob(f"{name}/*/out")]
        self._compared += len(staged)
        self._differing += sum(each != sent for each in staged)
        return "" if state == "COMPLETED" and staged else f"job {number} is {state}: {comment}"

    async def finish(self, has_hit):
        figures = await super().finish(has_hit)
        assert self._kept, "no copy has failed"
        basis = f"{self._compared} files of 4 MiB; {len(self._kept)} were kept after a failed copy"
        return [*figures, Figure(self.title, "staged files that differ", self._differing, limit=0, basis=basis)]

    def _shell(self, script, **options):
        return asyncio.to_thread(self.cluster.shell, script, user="researcher", **options)
