import json

import pytest

from moorage import parts
from moorage.bridges import keeping
from moorage.bridges.slurm_storage import bad_constraints, jobs, node_extra
from moorage.bridges.slurm_storage.node_extra import NodeStorage
from moorage.kube.errors import InvalidSpec
from moorage.slurm.api import Controller
from moorage.slurm.build import assembly, burst_buffer, conf
from moorage.slurm.build.files import Files
from moorage.slurm.plan import validation
from moorage.slurm.plan.snapshot import Snapshot
from moorage.slurm.plan.versions import OLDEST
from moorage.storage.api import State, Workflow
from moorage.storage.plan import directives, failed_copies
from tests.support.slurm import NOW, job, resource, slurm_node

MIB = 2**20
SCRATCH = "#DW jobdw type=xfs capacity=1GiB name=scratch"
COPY_OUT = "#DW copy_out source=$DW_JOB_scratch/out destination=/shared/out"


def workflow(state, status="Completed", entries=(), lines=(SCRATCH, COPY_OUT)):
    call = jobs.Call(job=7, uid=1000, gid=1000, lines="\n".join(lines))
    manifest = jobs.workflow(resource(Controller), call, "bb7")
    manifest["metadata"]["uid"], manifest["spec"]["desiredState"] = "u", state
    drivers = [{"driverID": "nnf", "dwdIndex": 1, "watchState": state, **each} for each in entries]
    manifest["status"] = {"state": state, "status": status, "ready": status == "Completed", "drivers": drivers}
    return Workflow.from_manifest(manifest)


def controller(extra_conf="", **storage):
    return resource(Controller, extraConf=extra_conf, moorage={"storage": storage})


@pytest.mark.parametrize(("names", "bridged"), [("slurm", False), ("storage,flux", False), ("storage,slurm", True)])
def test_the_bridge_comes_with_both_of_its_parts(names, bridged):
    assert ("slurm-storage" in [part.name for part in parts.select(names)]) is bridged


@pytest.mark.parametrize(
    ("lines", "constraint"),
    [
        (["#DW jobdw type=raw capacity=1GiB name=aa", "#DW jobdw type=raw capacity=1MB name=bb"], "dw_room_mib>=1025"),
        (["#DW jobdw type=lustre capacity=1TiB name=aa"], "dw_room_mib>=0"),
        (["#DW persistentdw name=my-data"], "dw_room_mib>=0&dw_has_my-data=1"),
    ],
)
def test_a_job_asks_for_room_and_for_its_persistent_storage(lines, constraint):
    assert node_extra.constraint(directives.parse(lines)) == constraint


def test_a_nodes_extra_keeps_the_sites_keys_and_changes_only_with_the_offer():
    offer, written = NodeStorage(5 * MIB + 1, frozenset({"new"})), '{"dw_has_new": 1, "rack": 3, "dw_room_mib": 5}'

    assert json.loads(node_extra.extra('{"rack": 3, "dw_has_old": 1}', offer)) == json.loads(written)
    assert node_extra.extra(written, offer) == written
    assert node_extra.extra(written, None) == '{"rack":3}'
    assert node_extra.extra("", None) == ""


@pytest.mark.parametrize(
    ("state", "status", "unsaved"),
    [
        (State.PRE_RUN, "DriverWait", False),
        (State.PRE_RUN, "Completed", True),
        (State.POST_RUN, "Error", True),
        (State.DATA_OUT, "Error", True),
        (State.DATA_OUT, "Completed", False),
        (State.TEARDOWN, "DriverWait", False),
    ],
)
def test_results_are_unsaved_from_the_start_of_the_job_to_the_end_of_its_copies(state, status, unsaved):
    assert failed_copies.decide(workflow(state, status)).frees is not unsaved
    assert failed_copies.decide(workflow(state, status, lines=[SCRATCH])).frees


def test_a_stage_out_has_failed_only_when_no_copy_is_still_running():
    failed, running, done = {"status": "Error"}, {"status": "Running"}, {"status": "Completed", "completed": True}

    assert not jobs.has_failed(workflow(State.DATA_OUT, "Error", [failed, running]))
    assert jobs.has_failed(workflow(State.DATA_OUT, "Error", [failed, done]))
    assert jobs.has_failed(workflow(State.DATA_IN, "Error", [failed, running]))


@pytest.mark.parametrize(
    ("storage", "early"),
    [
        ("jobdw type=xfs capacity=1GiB name=db", False),
        ("jobdw type=lustre capacity=1GiB name=db", True),
        ("persistentdw name=db", False),
        ("persistentdw name=wide", True),
    ],
)
def test_a_queued_job_takes_no_storage_that_lies_on_certain_nodes(storage, early):
    mounted = directives.one(f"#DW {storage}")
    lines = [mounted.line, f"#DW copy_in source=/shared/in destination=${mounted.variable}/"]

    assert jobs.stages_in_early(workflow(State.PROPOSAL, lines=lines), {"wide"}) is early


@pytest.mark.parametrize(
    ("metadata", "written"),
    [
        ({"annotations": {"kubectl.kubernetes.io/last-applied-configuration": '{"spec": {"keep": "24h"}}'}}, True),
        ({"annotations": {"kubectl.kubernetes.io/last-applied-configuration": '{"spec": {}}'}}, False),
        ({"managedFields": [{"operation": "Apply", "fieldsV1": {"f:spec": {"f:keep": {}}}}]}, True),
        ({"managedFields": [{"operation": "Update", "fieldsV1": {"f:spec": {"f:keep": {}}}}]}, False),
    ],
)
def test_a_former_default_counts_only_where_someone_is_seen_to_have_written_it(metadata, written):
    assert keeping.was_written({"metadata": metadata}, ["spec", "keep"]) is written


@pytest.mark.parametrize(
    ("theirs", "plugins", "runs_theirs"),
    [
        ("", "lua", False),
        ("JobSubmitPlugins=throttle", "lua,throttle", False),
        ("JobSubmitPlugins=pbs,lua", "pbs,lua", True),
    ],
)
def test_a_sites_settings_and_job_submit_lua_stay_in_force(theirs, plugins, runs_theirs):
    cluster = controller(f"SchedulerParameters=defer\n{theirs}")

    text = conf.slurm_conf(cluster, conf.Inputs(OLDEST))
    files = assembly.with_scripts(cluster, Files({"job_submit.lua": "-- theirs"}))

    assert conf.values(text, "SchedulerParameters") == ["extra_constraints,defer"]
    assert conf.values(text, "JobSubmitPlugins") == [plugins]
    assert (files.text.get("site_job_submit.lua") == "-- theirs") is runs_theirs


def test_what_would_break_the_hooks_is_refused_by_name():
    with pytest.raises(InvalidSpec, match=r"configFileRefs: burst_buffer\.lua"):
        burst_buffer.with_hooks(controller(), Files({"burst_buffer.lua": ""}))
    with pytest.raises(InvalidSpec, match="BurstBufferType"):
        conf.slurm_conf(controller("BurstBufferType=burst_buffer/datawarp"), conf.Inputs(OLDEST))
    with pytest.raises(InvalidSpec, match="stagingTimeout"):
        validation.controller(controller(stagingTimeout="577h"))
    with pytest.raises(InvalidSpec, match="keepAfterFailure"):
        validation.controller(controller(keepAfterFailure="1d"))


def test_persistent_storage_is_out_of_reach_of_a_node_that_does_not_offer_it():
    offer, asked = (
        node_extra.extra("", NodeStorage(0, frozenset({"near"}))),
        "dw_room_mib>=0&dw_has_far-away=1&dw_has_near=1",
    )

    assert node_extra.out_of_reach(offer, asked) == ["far-away"]
    assert node_extra.out_of_reach("not JSON", asked) == ["far-away", "near"]


def test_a_job_that_slurm_holds_is_released_once_a_node_of_its_own_partition_has_the_storage():
    def node(partition, mib):
        extra = node_extra.extra("", NodeStorage(mib * MIB, frozenset()))
        return slurm_node(partition, partitions=[partition], extra=extra)

    def held(job_id, extra, reason="BadConstraints"):
        return job(job_id, partition="small", extra=extra, state_reason=reason)

    fits = "dw_room_mib>=10"
    queue = [
        held(1, fits),
        held(2, "dw_room_mib>=11"),
        held(3, fits, "JobHeldAdmin"),
        held(4, "rack=7"),
        held(5, f"{fits}&dw_has_db=1"),
    ]
    snapshot = Snapshot({"small": node("small", 10), "large": node("large", 100)}, queue, {})

    assert bad_constraints.releasable(snapshot, NOW) == {"1"}
