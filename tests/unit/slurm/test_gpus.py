"""What gres.conf, and a worker itself, say of its GPUs."""

import pytest

from moorage.kube.errors import InvalidSpec
from moorage.slurm.api import Controller, NodeSet
from moorage.slurm.api.nodeset import Hardware
from moorage.slurm.build import attributes, borrowed, controller, gpus, worker
from moorage.slurm.build.cluster_info import ClusterInfo
from moorage.slurm.build.files import Files
from moorage.slurm.plan import hardware, validation
from moorage.slurm.plan.versions import OLDEST
from tests.support.slurm import IMAGE, resource

DETECTED, OURS, SCALING = "AutoDetect=nvml\n", "AutoDetect=full,nvidia\n", {"autoscaling": {"maxReplicas": 4}}
TWO = {"nvidia.com/gpu": 2}
H100 = {"cpus": 96, "memory": 4096, "gpuType": "h100"}


def limited(limits, measured=None, **spec):
    slurmd = {**IMAGE, "resources": {"limits": limits}}
    return resource(NodeSet, status={"moorage": {"hardware": measured}}, **{"slurmd": slurmd, **spec})


def gres_conf(theirs, *node_sets, running=None, live=""):
    files = Files({"gres.conf": theirs} if theirs else {})
    return gpus.with_gres_conf(files, node_sets, lambda: running or {}, Files({"gres.conf": live})).gres_conf


def told(node_set, gres_conf=OURS, cgroups=True):
    """The words for slurmd, and the variables for its start script."""
    info = ClusterInfo(resource(Controller), cgroups, gres_conf=gres_conf)
    slurmd = worker.pod_template(node_set, info, OLDEST)["spec"]["containers"][0]
    return slurmd["args"][-1].strip("'"), {each["name"]: each.get("value") for each in slurmd["env"]}


@pytest.mark.parametrize(
    ("theirs", "limits", "added"),
    [
        ("", TWO, OURS),
        ("", {"amd.com/gpu": 1}, "AutoDetect=full,rsmi\n"),
        ("Name=nic Count=2\n", TWO, OURS),
        ("", {"cpu": 2}, ""),
        (DETECTED, TWO, ""),
        ("AutoDetect=off\n", TWO, ""),
        ("Name=gpu File=/dev/nvidia0\n", TWO, ""),
        ("Include gpus.conf\n", TWO, ""),
    ],
)
def test_slurm_detects_gpus_of_which_the_user_says_nothing(theirs, limits, added):
    assert gres_conf(theirs, limited(limits)) == added + theirs


def test_detection_stays_for_the_earlier_workers_of_a_set_that_has_given_up_its_gpus():
    assert gres_conf("", limited({"cpu": 2}), live=OURS) == OURS


@pytest.mark.parametrize(
    ("theirs", "spec", "listed"),
    [
        (DETECTED, {}, "Name=gpu File=/dev/gpu[0-1]"),
        (DETECTED, {"measured": H100}, "Name=gpu Type=h100 File=/dev/gpu[0-1]"),
        (DETECTED, {"extraConf": "Gres=gpu:h100:1,shard:4"}, "Name=gpu Type=h100 File=/dev/gpu[0-0]"),
        (DETECTED, {"extraConf": "Gres=gpudirect:1,gpu:1"}, "Name=gpu File=/dev/gpu[0-0]"),
        (DETECTED, {"extraConf": "Sockets=2"}, ""),
        (DETECTED, {"moorage": {}}, ""),
        (f"{DETECTED}Name=gpu File=/dev/nvidia0\n", {}, ""),
        ("AutoDetect=off\n", {}, ""),
    ],
)
def test_gpus_are_listed_unless_slurm_sees_real_cores_or_the_user_has_listed_them(theirs, spec, listed):
    node_set = limited({"cpu": 4, **TWO}, **{"moorage": SCALING, **spec})

    text = gres_conf(theirs, node_set)

    assert text == (f"NodeName=w-0,w-1,w-2,w-3 AutoDetect=off {listed}\n" if listed else "") + theirs
    assert bool(gpus.listed(node_set, text)) is bool(listed)


def test_a_running_worker_keeps_what_it_was_made_with_and_its_successor_waits_for_its_own_line():
    node_set = resource(NodeSet, extraConf="Gres=gpu:2", moorage=SCALING)

    text = gres_conf(DETECTED, node_set, running={"w-0": "", "w-1": "gpu:1"})

    assert text.splitlines()[:-1] == [
        "NodeName=w-1 AutoDetect=off Name=gpu File=/dev/gpu[0-0]",
        "NodeName=w-2,w-3 AutoDetect=off Name=gpu File=/dev/gpu[0-1]",
    ]
    assert gpus.configured(node_set, ["0", "1", "2"], text) == ["2"]


@pytest.mark.parametrize(("limits", "text", "made"), [(TWO, "", []), (TWO, OURS, ["0"]), ({"cpu": 1}, "", ["0"])])
def test_a_worker_with_gpus_waits_for_gres_conf(limits, text, made):
    assert gpus.configured(limited(limits), ["0"], text) == made


@pytest.mark.parametrize("cgroups", [True, False])
@pytest.mark.parametrize("spec", [{"limits": {"cpu": 8, **TWO}}, {"limits": TWO, "extraConf": "CPUs=8"}])
def test_a_number_of_cpus_never_hides_the_cores_near_the_gpus(spec, cgroups):
    words, variables = told(limited(**spec), cgroups=cgroups)

    assert (words, variables["MOORAGE_REAL_CORES"]) == ("Features=w Gres=gpu:2", "8")


@pytest.mark.parametrize(
    ("spec", "text", "gres", "detects"),
    [
        ({}, OURS, "gpu:2", True),
        ({"extraConf": "Gres=gpu:2"}, OURS, "gpu:2", False),
        ({}, "Name=gpu Type=a100 File=/dev/nvidia0\nName=gpu File=/dev/nvidia1 Type=a100\n", "gpu:a100:2", False),
        ({}, "Name=gpu Type=a100 File=/dev/nvidia0\nName=gpu Type=t4 File=/dev/nvidia1\n", "gpu:2", False),
        ({}, f"{DETECTED}NodeName=metal Name=gpu Type=a100 File=/dev/nvidia0\n", "gpu:2", False),
        ({"moorage": SCALING}, OURS, "gpu:2", False),
        ({"moorage": SCALING, "measured": {"gpuType": "h100"}}, OURS, "gpu:h100:2", True),
    ],
)
def test_where_the_type_of_a_gpu_comes_from(spec, text, gres, detects):
    words, variables = told(limited(TWO, **spec), text)

    assert (words, "MOORAGE_DETECT_GPUS" in variables) == (f"Features=w Gres={gres}", detects)


@pytest.mark.parametrize(
    ("limits", "measured", "line"),
    [
        (TWO, None, ""),
        (TWO, H100, "w-[0-3] Corespersocket=96 Cpus=96 Features=w Gres=gpu:h100:2 Realmemory=3840\n"),
        ({"cpu": 8, "memory": "1Gi"}, H100, "w-[0-3] Corespersocket=8 Cpus=8 Features=w Realmemory=960\n"),
    ],
)
def test_placeholders_have_one_socket_and_what_was_measured(limits, measured, line):
    node_set = limited(limits, measured, moorage=SCALING)

    validation.node_set(node_set, [])

    assert controller.sidecar_files([node_set]).text["placeholders"] == line


def test_nothing_is_bought_for_a_worker_whose_size_is_its_hosts():
    with pytest.raises(InvalidSpec, match="overflow: needs limits on cpu and memory"):
        borrowed.check(limited(TWO, H100, moorage=SCALING))


@pytest.mark.parametrize(
    ("limits", "output", "found"),
    [
        (TWO, "96 4200 gpu:nvidia_a100-sxm4-40gb:8\n", (96, 4096, "nvidia_a100-sxm4-40gb")),
        ({**TWO, "cpu": 4, "memory": "1Gi"}, "4 1024 gpu:t4:2\n", (0, 0, "t4")),
        (TWO, "2 200 gpu:t4:1,gpu:l4:1\n", (2, 200, "")),
        (TWO, "2 512 \n", (2, 512, "")),
        (TWO, "2 512 gpu:t4=x:1\n", (2, 512, "")),
        (TWO, "2 512 gpu:t4:1\nInclude /etc/passwd\n", None),
        (TWO, "", None),
    ],
)
def test_a_measurement_has_only_what_the_spec_leaves_open_and_slurm_can_read(limits, output, found):
    measured = hardware.described(limited(limits, moorage=SCALING), OURS, output)

    assert (measured and (measured.cpus, measured.memory, measured.gpu_type)) == found


def test_hosts_that_differ_give_what_they_all_have():
    large, small = Hardware(cpus=8, memory=512, gpu_type="l4"), Hardware(cpus=4, memory=1024, gpu_type="t4")

    assert hardware.common([large, large]) == large
    assert hardware.common([large, small]) == Hardware(cpus=4, memory=512)


@pytest.mark.parametrize(
    ("edit", "due"),
    [({}, False), ({"extraConf": "Weight=2"}, False), ({"template": {"spec": {"nodeSelector": {"a": "b"}}}}, True)],
)
def test_a_set_is_measured_again_when_it_may_get_other_hosts_and_keeps_its_placeholders_meanwhile(edit, due):
    measured = hardware.described(limited(TWO, moorage=SCALING), OURS, "2 512 gpu:t4:2\n").to_manifest()

    edited = limited(TWO, measured, moorage=SCALING, **edit)

    assert hardware.is_due(edited, OURS) is due
    assert "Gres=gpu:t4:2" in attributes.placeholder(edited)
