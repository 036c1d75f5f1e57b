"""`moorage usage` against Slurm's own figures, across a crash of the operator."""

import json
import time

import pytest

from moorage.framework import configuration
from tests.support import documents
from tests.support.sandbox import Cluster, equal, until

pytestmark = pytest.mark.campaign

HOUR = 3600
SCRATCH = "#!/bin/sh\n#DW jobdw type=xfs capacity=1GiB name=scratch\nsleep 20\n"


@pytest.fixture
def system(box):
    system = Cluster(box, "moorage-system")
    system.kubectl("create", "configmap", configuration.NAME, "--from-literal=usage.yaml=intervalSeconds: 20")
    yield system
    system.kubectl("scale", "deployment/moorage-operator", "--replicas=1")
    system.kubectl("delete", "configmap", configuration.NAME)


async def is_idle(cluster):
    await until(lambda: equal(cluster.shell("squeue --noheader"), ""))


def usage(box, cluster, source):
    """CPU, MiB and scratch GiB, times seconds, by account and user."""
    words = "--from=3h", "--by=source,account,user", "-n", cluster.namespace, "-o", "json"
    found = json.loads(box.moorage("usage", *words).stdout)
    return found, {
        (row["account"], row["user"], unit): row[field] * factor * HOUR
        for row in found["rows"]
        for unit, field, factor in (
            ("cpu", "cpuHours", 1),
            ("mem", "memoryGiBHours", 1024),
            ("scratch", "scratchGiBHours", 1),
        )
        if row["source"] == source and row[field]
    }


def sreport(cluster):
    next_hour = (time.time() // HOUR + 1) * HOUR
    start, end = (time.strftime("%FT%T", time.gmtime(each)) for each in (next_hour - 2 * HOUR, next_hour))
    # By itself, slurmdbd adds up an hour only once it has ended.
    cluster.shell(f"TZ=UTC sacctmgr --immediate rollup {start} {end}")
    report = "sreport --noheader --parsable2 -t seconds --tres=cpu,mem cluster AccountUtilizationByUser"
    lines = cluster.shell(f"TZ=UTC {report} start={start} end={end} format=account,login,tresname,used").splitlines()
    rows = (line.split("|") for line in lines)
    return {(account, user, unit): int(used) for account, user, unit, used in rows if user and int(used)}


@pytest.mark.timeout(900)
async def test_it_agrees_with_slurm_across_a_crash_of_the_operator(box, start, system):
    objects = documents.example("slurm-accounting.yaml")
    documents.spec_of(objects, "Controller")["moorage"]["users"].append(
        {"name": "visitor", "uid": 2002, "accounts": ["science"]}
    )
    password = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "mariadb"}, "stringData": {"password": "x"}}
    without_accounting = documents.example("slurm.yaml")
    documents.spec_of(without_accounting, "Controller")["extraConf"] += "MinJobAge=3600\n"  # for the comparison
    site, plain = start([password, *objects]), start(without_accounting)
    await site.settles()
    await plain.settles()
    await site.reaches("controller/slurm", "Applied", "AccountsApplied")
    plain.shell("sbatch --mem=100", user="researcher", input=SCRATCH)
    site.submit("--array=1-3", "sleep 2", user="visitor")
    requeued = site.shell("sbatch --parsable --requeue --wrap='sleep 300'", user="visitor")
    await site.job_reaches(requeued, "RUNNING")
    await until(lambda: usage(box, site, "slurm")[1])
    site.shell(f"scontrol requeue {requeued}")
    await site.job_reaches(requeued, "PENDING")
    site.shell(f"scontrol update job={requeued} starttime=now")
    await site.job_reaches(requeued, "RUNNING")
    await is_idle(plain)
    await until(lambda: usage(box, plain, "storage")[1]["", "researcher", "scratch"] >= 20)
    plain.submit("--mem=100", "sleep 25")
    site.submit("--mem=300", "sleep 25", user="analyst")

    system.kubectl("scale", "deployment/moorage-operator", "--replicas=0")
    system.kubectl("delete", "pods", "--selector=app.kubernetes.io/part-of=moorage", "--grace-period=0", "--force")
    await until(lambda: not system.get("pods"))
    site.shell(f"scontrol suspend {requeued}; sleep 4; scontrol resume {requeued}; sleep 3; scancel {requeued}")
    site.submit("--nodes=2", "sleep 6", user="analyst")
    plain.submit("--nodes=2 --mem=100", "sleep 6")
    await is_idle(site)
    await is_idle(plain)
    system.kubectl("scale", "deployment/moorage-operator", "--replicas=1")
    site.submit("", "sleep 5", user="visitor")
    await is_idle(site)
    times = plain.shell("SLURM_TIME_FORMAT=%s squeue --noheader --states=all --format='%C %S %e'").splitlines()
    allocated = sum(cpus * (end - begin) for cpus, begin, end in (map(int, line.split()) for line in times))

    def agrees():
        found, ours = usage(box, site, "slurm")
        theirs, without_database = sreport(site), usage(box, plain, "slurm")[1]["", "researcher", "cpu"]
        assert ours == pytest.approx(theirs, rel=0.01)
        assert without_database == pytest.approx(allocated, rel=0.01)
        print(f"usage: {ours}\nsreport: {theirs}\nwithout slurmdbd: {without_database} of {allocated}")
        return found

    found = await until(agrees)
    assert len(usage(box, site, "slurm")[1]) == 4
    meters = {meter for each in found["unknown"] for meter in each["meters"]}
    assert "flux" in meters
    assert meters.isdisjoint(f"slurm/{each.namespace}/slurm" for each in (site, plain))
