"""`#DW` lines in sbatch scripts, on real Slurm and real XFS."""

import asyncio
import hashlib
import json
import os
import re
import secrets
import struct
import subprocess
from contextlib import asynccontextmanager, contextmanager

import pytest

from moorage.storage.api import Workflow
from tests.support import documents
from tests.support.agent import needs_loop_devices
from tests.support.sandbox import Cluster, equal, new_cluster, sbatch, script, until

pytestmark = needs_loop_devices

MIB = 2**20
CONTROLLER = "slurm-controller-0"
SCRATCH = "#DW jobdw type=xfs capacity=256MiB name=scratch"
STATES = ("Proposal", "Setup", "DataIn", "PreRun", "PostRun", "DataOut", "Teardown")
SITE_JOB_SUBMIT = """
function slurm_job_submit(job)
    job.comment = "seen by the site"
    return job.name == "forbidden" and slurm.ERROR or slurm.SUCCESS
end
function slurm_job_modify() return slurm.SUCCESS end
"""


@pytest.fixture(scope="module")
def site(box):
    objects = documents.example("slurm.yaml")
    next(each for each in objects if each["kind"] == "ConfigMap")["data"]["job_submit.lua"] = SITE_JOB_SUBMIT
    controller = documents.spec_of(objects, "Controller")
    controller["extraConf"] += "JobSubmitPlugins=lua\n"
    controller["moorage"]["users"] = [{"name": "other", "uid": 1001}, {"name": "stranger", "uid": 2000}]
    documents.spec_of(objects, "NodeSet")["oversubscribeNode"] = False
    with new_cluster(box, objects) as cluster:
        asyncio.run(cluster.settles())
        yield cluster


@pytest.fixture
def shared(box):
    """A new directory of the researcher's, as the test and as the jobs see it."""
    name = f"dw-{secrets.token_hex(4)}"
    (box.state.shared / name).mkdir()
    os.chown(box.state.shared / name, 1000, 1000)
    return box.state.shared / name, f"/shared/{name}"


def refusal(site, *lines, user="researcher"):
    return site.shell("! sbatch 2>&1", user=user, input=script(*lines))


def run(site, tmp_path, *lines, user="researcher"):
    (tmp_path / "job.sbatch").write_text(script(*lines))
    return site.box.moorage("run", "-n", site.namespace, "--user", user, tmp_path / "job.sbatch", check=False)


def job_of(finished):
    return "job/" + re.search(r"submitted job (\d+)", finished.stderr)[1]


def bbstat(site, job):
    return site.shell(f"scontrol show bbstat workflow {job}", user="researcher")


def rooms(site):
    """The free MiB of each worker's pool, as Slurm knows them."""
    return [int(each) for each in re.findall(r'dw_room_mib":(\d+)', site.shell("scontrol show nodes"))]


def ours(site, kinds):
    return Cluster(site.box, "").get(kinds, "-l", f"dataworkflowservices.github.io/workflow.namespace={site.namespace}")


async def is_clean(site):
    def check():
        assert not site.get("workflows")
        assert not ours(site, "nnfnodeblockstorages,clientmounts")
        for worker in site.workers():
            assert not site.shell("grep /mnt/nnf/ /proc/mounts || true", on=worker)
        return True

    await until(check)


def loop_files():
    listing = subprocess.run(
        ["losetup", "--noheadings", "--output=BACK-FILE"], capture_output=True, text=True, check=True
    )
    return set(listing.stdout.splitlines())


def pool_files(box):
    pools = (box.state.node(f"node{number}") / "mnt/pool" for number in (1, 2, 3))
    return {path for pool in pools for path in pool.rglob("*") if path.is_file() and path.stat().st_size > MIB}


async def test_a_job_stages_in_fills_its_private_scratch_and_stages_out(site, shared):
    here, there = shared
    (here / "in").write_bytes(data := os.urandom(4 * MIB))
    files_before = pool_files(site.box)
    job = sbatch(
        site,
        f"#SBATCH --nodes=2 --output={there}/log",
        SCRATCH,
        f"#DW copy_in source={there}/in destination=$DW_JOB_scratch/in",
        f"#DW copy_out source=$DW_JOB_scratch/out destination={there}/results/",
        "cd $DW_JOB_scratch",
        "srun sh -c 'mkdir out; cp in out/copy; cat /dev/zero >fill; du -bs . ; rm fill'",
        f"echo $DW_JOB_scratch >{there}/path; until [ -e {there}/finish ]; do sleep 0.1; done",
    )
    path = await until(lambda: (here / "path").exists() and (here / "path").read_text().strip())
    files = pool_files(site.box) - files_before
    # Other tests on this machine have loop devices too.
    devices = {device for device in loop_files() if any(device.endswith(each.name) for each in files)}

    assert bbstat(site, job) == "desiredState=PreRun currentState=PreRun status=Completed"
    pry = sbatch(site, "#SBATCH --nodelist=worker-1", f"cat {path}/in", user="other")
    await site.job_reaches(pry, "FAILED")
    assert "Permission denied" in site.shell(f"cat slurm-{pry}.out", on="worker-1")
    (here / "finish").touch()
    await is_clean(site)

    log = (here / "log").read_text()
    assert log.count("No space left on device") == 2
    assert [256 * MIB <= int(size) < 356 * MIB for size in re.findall(r"^(\d+)\t", log, re.MULTILINE)] == [True] * 2
    copies = [hashlib.sha256(each.read_bytes()).digest() for each in (here / "results").rglob("copy")]
    assert copies == [hashlib.sha256(data).digest()] * 2
    assert len(devices) == 2
    assert not devices & loop_files()
    assert len(files) == 2
    assert not files & pool_files(site.box)


@pytest.mark.parametrize(
    ("user", "lines", "words"),
    [
        ("researcher", ["#DW jobdw type=xfs capacity=10G name=big"], "10GiB"),
        ("researcher", ["#DW jobdw type=xfs capacity=1GiB name=$(id)%s'"], "name=$(id)%s'"),
        ("researcher", ["#DW jobdw type=xfs capacity=900TiB name=big"], "the largest pool has"),
        ("researcher", [SCRATCH, "#DW copy_in source=/shared/a destination=$DW_JOB_typo"], "$DW_JOB_typo names no"),
        ("researcher", ["true", SCRATCH], "line 3: #DW counts only"),
        ("researcher", [SCRATCH, "#SBATCH -n1", "#SBATCH hetjob", "#SBATCH -n1"], "heterogeneous"),
        ("researcher", [SCRATCH, "#SBATCH --job-name=forbidden"], "submission failed"),
        ("root", [SCRATCH], "never acts as uid or gid 0"),
        ("stranger", [SCRATCH], "uid 2000 is not open to namespace"),
    ],
)
def test_sbatch_refuses_with_the_reason(site, user, lines, words):
    assert words in refusal(site, *lines, "true", user=user)


async def test_a_failed_copy_in_ends_the_job_with_the_reason(site, tmp_path):
    ended = run(site, tmp_path, SCRATCH, "#DW copy_in source=/shared/absent destination=$DW_JOB_scratch/", "echo ran")

    assert (ended.returncode, ended.stdout) == (1, "")
    assert "/shared/absent: No such file or directory" in ended.stderr
    assert not site.get("workflows")
    await site.blames(job_of(ended), "CopyFailed", "#DW copy_in", words="/shared/absent: No such file or directory")


async def test_a_destination_that_cannot_be_written_ends_the_job_before_it_runs(site, tmp_path, shared):
    here, there = shared
    os.chown(here, 0, 0)

    ended = run(site, tmp_path, SCRATCH, f"#DW copy_out source=$DW_JOB_scratch destination={there}/out/", "echo ran")

    assert (ended.returncode, ended.stdout, list(here.iterdir())) == (1, "", [])
    assert f"{there}: Permission denied" in ended.stderr
    await is_clean(site)
    await site.blames(job_of(ended), "CopyFailed", "#DW copy_out", words=f"cannot write to {there}/out/")


async def test_a_failed_copy_out_is_reported_and_its_scratch_kept(site, tmp_path, shared):
    _, there = shared
    copy = f"#DW copy_out source=$DW_JOB_scratch/result destination={there}/"

    ended = run(site, tmp_path, SCRATCH, copy, "echo precious >$DW_JOB_scratch/result", f"chmod a-w {there}")

    assert ended.returncode == 1
    assert "Permission denied" in ended.stderr
    name, path, worker = re.search(r"Workflow \w+/(\w+) keeps .* in (\S+) on (\S+)", ended.stderr).groups()
    assert site.shell(f"cat {path}/*/result", user="researcher", on=worker) == "precious"
    await site.blames(job_of(ended), "CopyFailed", f"Workflow/{name}", "#DW copy_out", words="the data stays")
    assert any(path in each["message"] for each in site.get("events", "--field-selector=reason=StorageFailed"))
    expiry = {"spec": {"moorage": {"expiresAt": "2000-01-01T00:00:00.000000Z"}}}
    site.kubectl("patch", f"workflow/{name}", "--type=merge", "-p", json.dumps(expiry))
    await is_clean(site)


def test_the_operator_answers_a_clusters_own_token_only(site):
    call = "printf 'status\\njob=1\\n' >request; bash ./dw-call.sh request | head -n 1; "
    own, wrong = site.shell(
        f"cd $(mktemp -d); cp /etc/slurm/dw* .; {call} rm dw.token; echo wrong >dw.token; {call}",
        on="slurm-controller-0",
    ).splitlines()

    assert (own.split()[1], wrong.split()[1]) == ("200", "403")


async def test_tasks_of_an_array_have_storage_of_their_own_and_leave_a_namesake_alone(site, shared):
    here, there = shared
    job = sbatch(site, SCRATCH, f"echo $DW_WORKFLOW_NAME >{there}/$SLURM_ARRAY_TASK_ID", options="--hold --array=0-1")
    spec = {"desiredState": "Proposal", "wlmID": "slurm", "jobID": int(job), "userID": 1000, "groupID": 1000}
    site.apply([Workflow.manifest(f"bb{job}", spec={**spec, "dwDirectives": []})])

    site.shell(f"scontrol release {job}")

    await until(lambda: equal({each.read_text() for each in here.iterdir()}, {f"bb{int(job) + 1}\n", f"bb{job}-2\n"}))
    await until(lambda: equal([each["spec"]["desiredState"] for each in site.get("workflows")], ["Proposal"]))
    site.kubectl("delete", f"workflow/bb{job}")


@pytest.mark.campaign
async def test_persistent_storage_outlives_its_job_and_is_its_owners_alone(site, tmp_path):
    create = "#DW create_persistent type=xfs capacity=64MiB name=my-data"
    use, destroy = "#DW persistentdw name=my-data", "#DW destroy_persistent name=my-data"

    made = sbatch(site, create, "#SBATCH --nodelist=worker-1", "true")
    written = sbatch(site, use, "hostname >$DW_PERSISTENT_my_data/file", options=f"--dependency=afterok:{made}")
    await site.job_reaches(written, "COMPLETED")
    for job in [sbatch(site, line, "true", user="other") for line in (use, destroy)]:
        await site.job_reaches(job, "CANCELLED")
        comment = site.shell(f"squeue --noheader --states=all --jobs={job} --format=%k")
        assert re.fullmatch("seen by the site #DW failed: .*my-data is another user's", comment)
    assert run(site, tmp_path, use, "cat $DW_PERSISTENT_my_data/file").stdout == "worker-1\n"
    sbatch(site, destroy, "true")

    await until(lambda: not site.get("persistentstorageinstances"))
    await is_clean(site)


@pytest.mark.campaign
async def test_a_worker_returns_to_the_host_of_a_waiting_jobs_persistent_storage(site, tmp_path):
    def hosts():
        return {pod["spec"].get("nodeName") for pod in site.workers().values()}

    use = "#DW persistentdw name=far"
    made = sbatch(site, "#DW create_persistent type=xfs capacity=64MiB name=far", "true")
    written = sbatch(site, use, "echo kept >$DW_PERSISTENT_far/file", options=f"--dependency=afterok:{made}")
    await site.job_reaches(written, "COMPLETED")
    worker = site.shell(f"squeue --noheader --states=all --jobs={written} --format=%N")
    home = site.workers()[worker]["spec"]["nodeName"]
    site.kubectl("cordon", home)
    try:
        site.kubectl("delete", f"pod/{worker}")
        await until(lambda: len(hosts() - {home, None}) == 2)
    finally:
        site.kubectl("uncordon", home)

    assert run(site, tmp_path, use, "cat $DW_PERSISTENT_far/file").stdout == "kept\n"

    assert home in hosts()
    sbatch(site, "#DW destroy_persistent name=far", "true")
    await until(lambda: not site.get("persistentstorageinstances"))
    await is_clean(site)


async def test_shared_storage_is_staged_in_before_the_job_has_nodes(site, shared):
    here, there = shared
    (here / "in").write_text("input")
    copy = f"#DW copy_in source={there}/in destination=$DW_JOB_scratch/in"
    lines = (SCRATCH.replace("xfs", "lustre"), copy, f"cp $DW_JOB_scratch/in {there}/seen")

    job = sbatch(site, *lines, options="--extra=rack=7")

    await until(lambda: equal(bbstat(site, job), "desiredState=DataIn currentState=DataIn status=Completed"))
    assert site.job_state(job) == "PENDING"
    site.shell("""scontrol update NodeName=worker-0 Extra='{"rack": 7}'""")
    await is_clean(site)
    assert (here / "seen").read_text() == "input"


@pytest.mark.campaign
async def test_a_job_waits_in_the_queue_while_the_pools_are_full(site, shared):
    here, there = shared
    size = min(rooms(site)) * 3 // 5
    most = f"#DW jobdw type=raw capacity={size}MiB name=most"
    first = sbatch(site, "#SBATCH --nodes=2", most, f"until [ -e {there}/finish ]; do sleep 0.1; done")
    await site.job_reaches(first, "RUNNING")
    await until(lambda: max(rooms(site)) < size)

    second = sbatch(site, most, "true")
    await until(lambda: equal(site.shell(f"squeue -h -j {second} -o '%T %r'"), "PENDING Constraints"))
    await site.blames(f"job/{second}", "PoolFull", "Storage/node", words=f"Workflow {site.namespace}/bb{first} has")
    (here / "finish").touch()

    await site.job_reaches(second, "COMPLETED")
    await is_clean(site)


@contextmanager
def slow_driver(box):
    """A second driver, which never completes its entry for `#DW hold-STATE`."""
    rules = [
        {"command": f"hold-{state}", "watchStates": state, "ruleDefs": [{"key": "^why$", "type": "string"}]}
        for state in STATES
    ]
    system = Cluster(box, "dws-system")
    box.kubectl("create", "namespace", "dws-system", check=False)
    head = {"apiVersion": "dataworkflowservices.github.io/v1alpha2", "kind": "DWDirectiveRule"}
    system.apply([{**head, "metadata": {"name": "slow"}, "spec": rules}])
    try:
        yield
    finally:
        system.kubectl("delete", "dwdirectiverule/slow")


async def test_scancel_in_every_state_and_a_requeue_end_clean(site, shared):
    _, there = shared
    small = "#DW jobdw type=xfs capacity=1MiB name=scratch"
    with slow_driver(site.box):
        for state, job in [(state, sbatch(site, small, f"#DW hold-{state}", "true")) for state in STATES]:
            held = f"desiredState={state} currentState={state} status=DriverWait"
            await until(lambda job=job, held=held: equal(bbstat(site, job).partition("\n")[0], held))
            site.shell(f"scancel --hurry {job}" if state in STATES[4:] else f"scancel {job}", user="researcher")
            if state == "Teardown":  # nothing comes after it, so its driver has to finish
                site.patch(f"workflow/bb{job}", forceReady=True)
    job = sbatch(site, small, f"#DW copy_out source=$DW_JOB_scratch/never destination={there}/", "sleep 600")
    await site.job_reaches(job, "RUNNING")
    site.shell(f"scontrol requeue {job}", user="researcher")
    await is_clean(site)
    site.shell(f"scontrol update JobId={job} StartTime=now")
    await site.job_reaches(job, "RUNNING")
    site.shell(f"scancel {job}", user="researcher")
    await is_clean(site)


async def kill_teardown(site, job):
    """Repeats the request that slurmctld sends to slurmscriptd for a cancelled job, as if that one had come late."""
    flush_job = struct.pack("=ii", 11002, 8) + struct.pack(">II", 0, int(job))
    escaped = "".join(f"\\x{byte:02x}" for byte in flush_job)
    find_hook = f"pgrep --full '^flock --shared /run/slurmctld/teardown.{job} ' | xargs -r ps -o pgid= -p"

    def is_killed():
        group = site.shell(find_hook, on=CONTROLLER)
        site.shell(f"env printf '{escaped}' >/proc/$(pgrep --oldest -x slurmscriptd)/fd/3", on=CONTROLLER)
        # Slurm signals a hook only once, and its own request misses one that has yet to make its process group.
        if group:
            site.shell(f"kill -KILL -- -{int(group)} || true", on=CONTROLLER)
        return f"teardown for JobId={job} terminated" in site.kubectl("logs", CONTROLLER, "-c", "logfile").stdout

    await until(is_killed)


@asynccontextmanager
async def operator_down(box):
    system = Cluster(box, "moorage-system")
    replicas = system.get("deploy/moorage-operator")["spec"]["replicas"]
    system.patch("deploy/moorage-operator", replicas=0)
    try:
        await until(lambda: not system.get("pods", "-l", "app.kubernetes.io/name=moorage-operator"))
        yield
    finally:
        system.patch("deploy/moorage-operator", replicas=replicas)


async def reaches_stage(site, job, stage):
    await until(lambda: equal(site.shell(f"squeue -h --states=all --jobs={job} --Format=BurstBufferState"), stage))


async def test_a_teardown_that_its_jobs_cancellation_has_killed_is_resumed_and_harms_no_data(site, shared):
    here, there = shared
    site.shell(f"echo input >{there}/in; echo result >{there}/out", user="researcher")
    await reaches_stage(
        site, sbatch(site, "#DW create_persistent type=xfs capacity=16MiB name=ours", "true"), "complete"
    )
    destroys = sbatch(site, "#DW destroy_persistent name=ours", "true", options="--extra=on_no_node=1")
    await reaches_stage(site, destroys, "staged-in")
    site.shell("touch /run/slurmctld/stopping", on=CONTROLLER)  # which keeps the next job in pre_run
    copies = sbatch(
        site,
        SCRATCH.replace("xfs", "lustre"),
        f"#DW copy_in source={there}/in destination=$DW_JOB_scratch/file",
        f"#DW copy_out source=$DW_JOB_scratch/file destination={there}/out",
        "true",
    )
    await until(lambda: equal(bbstat(site, copies), "desiredState=PreRun currentState=PreRun status=Completed"))
    assert site.job_state(destroys) == "PENDING"

    async with operator_down(site.box):
        site.shell(f"scancel {destroys} {copies}", user="researcher")
        for job in (destroys, copies):
            await kill_teardown(site, job)
    for job in (destroys, copies):
        await reaches_stage(site, job, "complete")

    assert not site.get("workflows")
    assert (here / "out").read_text() == "result\n"
    site.kubectl("delete", "persistentstorageinstance/ours")  # it is still there
    await is_clean(site)


async def test_with_the_operator_down_plain_jobs_run_and_a_stage_out_waits(site, shared):
    here, there = shared
    copy = f"#DW copy_out source=$DW_JOB_scratch/result destination={there}/"
    job = sbatch(site, SCRATCH, copy, f"date >$DW_JOB_scratch/result; until [ -e {there}/finish ]; do sleep 0.1; done")
    await site.job_reaches(job, "RUNNING")
    async with operator_down(site.box):
        (here / "finish").touch()
        await site.job_reaches(sbatch(site, "cat <<END", SCRATCH, "END"), "COMPLETED")
        assert "operator does not answer" in refusal(site, SCRATCH, "true")
        await site.job_reaches(job, "STAGE_OUT")
    await is_clean(site)
    assert list(here.rglob("result"))


async def test_a_job_with_storage_starts_workers_from_zero(site):
    site.apply(documents.example("slurm-autoscaling.yaml"))
    await until(lambda: "burst-3" in site.shell("sinfo --Node --partition=burst"))

    job = sbatch(site, "#SBATCH --partition=burst", SCRATCH, "touch ${DW_JOB_scratch:?}/file")

    await site.job_reaches(job, "COMPLETED")
    await is_clean(site)
