"""The Python API as a program uses it. `tests/api/test_python_builders.py` compares its objects with the operator's."""

import copy
import pickle
import tomllib
from datetime import UTC, datetime

import pytest
from msgspec.structs import replace

from moorage import api
from moorage.api import federation, flux, reservations, slurm, storage
from tests.support import documents

HELLO = {
    "apiVersion": "flux-framework.org/v1alpha2",
    "kind": "MiniCluster",
    "metadata": {"name": "hello"},
    "spec": {"size": 2, "containers": [{"image": "a"}]},
}
SCRATCH = "#DW jobdw type=xfs capacity=1GiB name=my-scratch"


def problems(function, *arguments, **options):
    with pytest.raises(api.Invalid) as raised:
        function(*arguments, **options)
    return list(raised.value.problems)


def example(name="slurm.yaml", without=()):
    return [each for each in documents.example(name) if each["kind"] not in without]


@pytest.mark.parametrize("name", ["slurm-accounting", "slurm-gpu", "flux-bursting", "flux-interactive", "reservation"])
def test_an_example_comes_back_from_its_models(name):
    found = api.read(documents.EXAMPLES / f"{name}.yaml")
    models = [each for each in found if isinstance(each, api.CustomResource)]

    assert [each.api.kind if each in models else each["kind"] for each in found] == [
        each["kind"] for each in example(f"{name}.yaml")
    ]
    assert models
    assert [api.from_manifest(api.to_manifest(each)) for each in models] == models


def test_a_manifest_has_what_was_stated_and_no_more():
    (controller,) = (each for each in example() if each["kind"] == "Controller")
    extensions = reservations.Extensions(count=1, end_time=datetime(2030, 1, 1, tzinfo=UTC))
    spec = reservations.ReservationSpec(requests={"cpu": 1}, moorage=extensions)

    written = api.to_manifest(reservations.Reservation(metadata=api.ObjectMeta(name="r"), spec=spec))

    assert written["spec"] == {"requests": {"cpu": 1}, "moorage": {"endTime": "2030-01-01T00:00:00Z"}}
    assert api.to_manifest(api.from_manifest(controller)) == controller


def test_a_live_object_is_read_with_its_status_and_is_left_as_it_was():
    ready = {"type": "Ready", "status": "True", "observedGeneration": 3}
    metadata = {
        "name": "hello",
        "namespace": "lab",
        "generation": 3,
        "creationTimestamp": datetime(2030, 1, 1, tzinfo=UTC),
        "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}"},
        "managedFields": [{"manager": "moorage", "operation": "Apply", "fieldsV1": {"f:spec": {}}}],
    }
    live = HELLO | {"metadata": metadata, "status": {"conditions": [ready], "ofTomorrow": 1}}
    before = copy.deepcopy(live)

    cluster = api.from_manifest(live, flux.MiniCluster, ignore_unknown=True)

    assert (cluster.name, cluster.namespace, cluster.ready, live) == ("hello", "lab", True, before)
    assert set(api.to_manifest(cluster)["metadata"]) == {"name", "namespace", "generation", "creationTimestamp"}
    assert problems(api.from_manifest, live) == ["MiniCluster/hello: status.ofTomorrow: unknown field"]


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        ("kind: MiniCluster", "a manifest is a dict, and this is a str"),
        ({"kind": "MiniCluster"}, "needs apiVersion and kind"),
        (HELLO | {"kind": "Minicluster"}, "did you mean MiniCluster?"),
        (HELLO | {"kind": ["MiniCluster"]}, "there is no ['MiniCluster']"),
        (HELLO | {"apiVersion": "flux-framework.org/v1alpha1"}, "did you mean flux-framework.org/v1alpha2?"),
        ({"apiVersion": "v1", "kind": "Pod"}, "Pod in v1 is not MiniCluster in flux-framework.org/v1alpha2"),
        (HELLO | {"metadata": {"generateName": "a-"}}, "metadata.name: is required"),
        (HELLO | {"spec": None}, "spec: is required"),
        (HELLO | {"spec": {"containers": [object()]}}, "holds only what JSON can"),
    ],
)
def test_a_bad_manifest_is_refused_with_its_cause(manifest, words):
    (problem,) = problems(api.from_manifest, manifest, flux.MiniCluster, ignore_unknown=True)

    assert words in problem


def test_all_problems_are_listed_and_survive_a_trip_between_processes():
    with pytest.raises(ValueError, match=r"spec\.size: .*\n.*containers\[0]\.imag: .*did you mean image") as raised:
        api.from_manifest(HELLO | {"spec": {"size": "two", "containers": [{"imag": "a"}]}})

    assert pickle.loads(pickle.dumps(raised.value)).problems == raised.value.problems


def test_a_file_is_read_as_windows_saves_it_and_its_name_is_in_every_refusal(tmp_path):
    text, path = (documents.EXAMPLES / "flux.yaml").read_text(), tmp_path / "job.yaml"

    assert problems(api.read, path) == [f"cannot read {path}: No such file or directory"]
    path.write_text(text, "utf-16", newline="\r\n")
    assert api.read(str(path)) == api.read(documents.EXAMPLES / "flux.yaml")
    path.write_text(text.replace("kind: MiniCluster", "kind: MiniClustre"))
    assert problems(api.read, path)[0].startswith(f"{path}: there is no MiniClustre")
    path.write_text("a: [")
    assert problems(api.read, path)[0].startswith(f"{path}, line")


@pytest.mark.parametrize("function", [api.check, flux.objects, flux.broker_config])
@pytest.mark.parametrize(("change", "field"), [({"min_size": 3}, "spec.minSize"), ({"size": "2"}, "spec.size")])
def test_a_model_that_was_written_in_code_is_checked_before_it_is_built(function, change, field):
    cluster = api.from_manifest(HELLO)

    (problem,) = problems(function, replace(cluster, spec=replace(cluster.spec, **change)))

    assert problem.startswith(f"MiniCluster/hello: {field}: ")


def test_brokers_without_a_namespace_meet_in_the_default_one():
    bootstrap = tomllib.loads(flux.broker_config(HELLO))["bootstrap"]

    assert bootstrap["hosts"] == [{"host": "hello-[0-1]"}]
    assert bootstrap["default_connect"] == "tcp://%h.flux-service.default.svc.cluster.local:%p"


def test_slurm_conf_follows_the_files_and_the_members_of_its_own_cluster():
    (burst,) = example("slurm-autoscaling.yaml")
    strangers = [*documents.moved([burst], "other"), HELLO]

    alone, with_burst = (slurm.slurm_conf([*example(), *more]).splitlines() for more in (strangers, [burst]))

    assert "ProctrackType=proctrack/linuxproc" in alone  # the ConfigMap turns cgroups off
    assert set(with_burst) - set(alone) == {"NodeSet=burst Feature=burst", "PartitionName=burst Nodes=burst"}


@pytest.mark.parametrize("function", [slurm.slurm_conf, slurm.objects])
@pytest.mark.parametrize(
    ("resources", "words"),
    [
        (example(without=["Controller"]), "one Controller, and 0 are given"),
        (example() + documents.moved(example(), "other"), "one Controller, and 2 are given"),
        (example(without=["ConfigMap"]), "spec.configFileRefs: ConfigMap hpc/slurm-files is not among the resources"),
        ([*example(), example()[4] | {"metadata": {"name": "all", "namespace": "hpc"}}], "Slurm reserves the name all"),
        ("examples/slurm.yaml", "a manifest is a dict"),
    ],
)
def test_a_cluster_that_is_not_whole_is_refused(function, resources, words):
    assert words in problems(function, resources)[0]


def test_a_jobs_lines_are_parsed_together():
    copy_out = "#DW copy_out source=$DW_JOB_my_scratch destination=/shared"

    assert storage.parse_directives(f"{SCRATCH}\r\n\r\n{copy_out}\r\n") == [
        storage.Directive(
            command="jobdw", arguments={"type": "xfs", "capacity": "1GiB", "name": "my-scratch"}, capacity=2**30
        ),
        storage.Directive(
            command="copy_out", arguments={"source": "$DW_JOB_my_scratch", "destination": "/shared"}, capacity=None
        ),
    ]
    assert "$DW_JOB_my_scratch names no jobdw" in problems(storage.parse_directives, [copy_out])[0]


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["#SBATCH -N2"], "starts with the word #DW, in `#SBATCH -N2`"),
        (["#DW"], "a command must follow"),
        ([SCRATCH.replace("1GiB", "0GiB")], "must be more than zero"),
        ([SCRATCH, SCRATCH], "used by an earlier directive"),
        ([SCRATCH] * 65, "at most 64"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(lines, words):
    assert words in problems(storage.parse_directives, lines)[0]


def test_a_sites_own_rules_add_commands():
    rule = {"command": "tape", "ruleDefs": [{"key": "^capacity$", "type": "string"}]}
    head = {"apiVersion": storage.DWDirectiveRule.api.group_version, "kind": "DWDirectiveRule"}
    rules = api.from_manifest({**head, "metadata": {"name": "site"}, "spec": [rule]})

    tape, _ = storage.parse_directives(["#DW tape capacity=reel", SCRATCH], rules=[rules])

    assert (tape.command, tape.capacity) == ("tape", None)
    assert "unknown command tape" in problems(storage.parse_directives, "#DW tape capacity=reel")[0]


def test_a_flavour_matches_by_its_size_and_architecture():
    spec = {
        "providerID": "p",
        "type": "k8s-fluidos",
        "policy": {},
        "optionalFields": {},
        "characteristics": {"architecture": "amd64", "cpu": "4", "memory": "8Gi", "pods": "10"},
        "owner": {"domain": "d", "ip": "i", "nodeID": "p"},
        "price": {"amount": "1", "currency": "EUR", "period": "hourly"},
    }
    head = {"apiVersion": "nodecore.fluidos.eu/v1alpha1", "kind": "Flavour", "metadata": {"name": "f"}}
    flavour = api.from_manifest({**head, "spec": spec})

    def matches(cpu, architecture="amd64"):
        least = federation.RangeSelector(min_cpu=cpu)
        selector = federation.Selector(type="k8s-fluidos", architecture=architecture, range_selector=least)
        return federation.matches(selector, flavour)

    assert [matches("4"), matches("4001m"), matches("1", "arm64")] == [True, False, False]
    assert problems(matches, "lots")[0].startswith("selector.rangeSelector")
