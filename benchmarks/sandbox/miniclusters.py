"""From the creation of a MiniCluster to the first line of its job, both by the machine's one clock."""

import asyncio
import time

from moorage.images import flux as images
from tests.support import documents, flux
from tests.support.sandbox import new_cluster

SOURCES = {
    "its image's own Flux": ("moorage.local/flux:sandbox", {"disable": True}),
    "a view": (documents.SLURM_IMAGE, {"image": "moorage.local/flux-view:sandbox"}),
}


def measure(box, rounds):
    if not asyncio.run(images.images()):
        return {}
    rows = {}
    with new_cluster(box, []) as place:
        for title, (image, view) in SOURCES.items():
            for size in (1, 2):
                waits = rows[f"A MiniCluster of size {size} with {title}, apply to job start (s)"] = []
                spec = {"size": size, "tasks": size, "flux": {"container": view}, "logging": {"quiet": True}}
                for _ in range(rounds):
                    applied = time.time()
                    place.apply([flux.manifest(runner={"image": image, "command": "date +%s.%N"}, **spec)])
                    place.kubectl("wait", "--for=condition=JobFinished", "minicluster/job", "--timeout=120s")
                    log = place.kubectl("logs", "-l", "job-name=job,job-index=0").stdout
                    waits.append(max(map(float, log.split())) - applied)
                    place.kubectl("delete", "minicluster/job", "--cascade=foreground")
    return rows
