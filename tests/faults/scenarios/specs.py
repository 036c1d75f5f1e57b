"""For each kind, what a valid spec may have, and the mistakes that can be made in one."""

from moorage.federation.api import Solver
from moorage.federation.api.names import MARKET
from moorage.flux.api import MiniCluster
from moorage.kube.model.builtin import Pod
from moorage.reservations.api import Reservation
from moorage.slurm.api import Accounting, Controller, LoginSet, NodeSet, RestApi, Token
from tests.faults.harness.site import LAB
from tests.faults.harness.walk import REFUSED, Subject
from tests.faults.scenarios.federation import FEDERATION
from tests.faults.scenarios.flux import FLUX
from tests.faults.scenarios.reservations import RESERVATIONS, has_claimants
from tests.faults.scenarios.slurm import SLURM, given, has_workers, runnable
from tests.support import flux, market
from tests.support.slurm import manifest
from tests.support.yard import DEVICE

_ABSENT = {"name": "absent", "key": "any"}
_TEMPLATES = [
    {"template": {"metadata": {"labels": {"team": "a"}, "annotations": {"note": "b"}}}},
    {"template": {"spec": {"tolerations": [{"key": "gpu", "operator": "Exists"}]}}},
]
_SERVICES = [{"service": {"metadata": {"labels": {"open": "yes"}}}}, {"service": {"spec": {"type": "NodePort"}}}]
_MEMBER = given(Controller)
_NEVER_UPDATED = r"Pod lab/\S+-0 \.(spec|metadata\.(labels|annotations))"
"""The played StatefulSet controller replaces no pod."""
_DEPARTED = r"slurm-roster|slurm-users \.data|UsersRemoved"
"""A user who is removed stays on record, with a locked entry."""


def _slurm(kind, container, options, mistakes, **more):
    environment = [{container: {"env": [{"name": "A", "value": value}]}} for value in "12"]
    malformed = [{container: {"resources": {"limits": {"cpu": "lots"}}}}, {"template": {"spec": {"volumes": 5}}}]
    mistakes = [*mistakes, *((each, REFUSED) for each in malformed)]
    return Subject(SLURM, kind, runnable(kind), [environment, _TEMPLATES, *options], mistakes, **more)


async def _is_waiting_for_pods(stage, spec):
    for index in range(spec["size"]):
        await stage.has(Pod, f"job-{index}", lambda pod: pod["metadata"]["labels"]["job-index"])
    await stage.has(MiniCluster, "job", lambda found: "didn't match" in str(found["status"]["conditions"]))


SUBJECTS = [
    Subject(
        SLURM,
        Token,
        manifest(Token),
        [
            [{"username": "bob"}],
            [{"lifetime": "1h"}, {"lifetime": "48h"}],
            [{"refresh": False}],
            [{"secretRef": {"name": "other", "key": key}} for key in ("a", "b")],
        ],
        [
            ({"lifetime": "soon"}, REFUSED),
            ({"jwtHs256KeyRef": _ABSENT}, REFUSED),
            ({"secretRef": {"name": "keys", "key": "jwt"}}, "NameTaken"),
            ({"lifetime": "0s", "refresh": False}, "Expired"),
        ],
    ),
    _slurm(
        Accounting,
        "slurmdbd",
        [_SERVICES, [{"extraConf": "DebugLevel=debug"}], [{"storageConfig": {"host": "other", "port": 3307}}]],
        [({"storageConfig": {"passwordKeyRef": _ABSENT}}, "SecretNotFound"), ({"jwtHs256KeyRef": _ABSENT}, REFUSED)],
        history=_NEVER_UPDATED,
    ),
    _slurm(
        Controller,
        "slurmctld",
        [
            _SERVICES,
            [{"extraConf": "MinJobAge=10"}, {"extraConf": "MinJobAge=20\nSchedulerType=sched/builtin"}],
            [{"moorage": {"users": [{"name": "ada", "uid": 1500}]}}],
            [{"metrics": {"enabled": True}}],
        ],
        [
            ({"accountingRef": {"name": "absent"}}, "AccountingNotFound"),
            ({"configFileRefs": [{"name": "absent"}]}, "ConfigMapNotFound"),
            ({"slurmKeyRef": {"key": "absent"}}, "SecretKeyNotFound"),
            ({"clusterName": "renamed"}, REFUSED),
        ],
        history=f"{_NEVER_UPDATED}|{_DEPARTED}",
    ),
    _slurm(
        RestApi,
        "slurmrestd",
        [_SERVICES, [{"replicas": 0}, {"replicas": 2}], [{"service": {"port": 7000}}]],
        [({"controllerRef": {"name": "absent"}}, "ControllerNotFound"), ({"replicas": -1}, REFUSED)],
        given=_MEMBER,
    ),
    _slurm(
        LoginSet,
        "login",
        [
            _SERVICES,
            [{"replicas": 0}, {"replicas": 2}],
            [{"extraSshdConfig": "MaxSessions 3"}, {"rootSshAuthorizedKeys": "ssh-ed25519 AAAA"}],
            [{"sssdConfRef": {"name": "keys", "key": "sql"}}],
            [{"strategy": {"type": "Recreate"}}],
        ],
        [({"sssdConfRef": _ABSENT}, "SecretNotFound"), ({"controllerRef": {"name": "absent"}}, REFUSED)],
        given=_MEMBER,
        history=r"ssh-host-keys \.metadata\.(labels|annotations)",  # they are made once
    ),
    _slurm(
        NodeSet,
        "slurmd",
        [
            [{"replicas": 0}, {"replicas": 2}],
            [{"extraConf": "Weight=2"}],
            [{"partition": {"enabled": True, "config": "MaxTime=5"}}],
            [{"workloadDisruptionProtection": False}],
        ],
        [
            ({"ssh": {"enabled": True, "sssdConfRef": _ABSENT}}, "SecretNotFound"),
            ({"replicas": 2, "template": {"spec": {"priorityClassName": "absent"}}}, "Refused"),
            ({"template": {"spec": {"hostname": "all"}}}, REFUSED),
        ],
        given=given(Controller, RestApi),
        arrived=lambda stage, spec: has_workers(stage, spec.get("replicas", 1)),
        history="ControllerRevision",
    ),
    Subject(
        FLUX,
        MiniCluster,
        flux.manifest(
            size=1, minSize=1, maxSize=4, pod={"nodeSelector": {"no": "node"}}
        ),  # no broker has to be asked to drain
        [[{"size": 2}, {"size": 3}, {"size": 4}], [{"deadlineSeconds": 5000}], [{"cleanup": True}]],
        [
            ({"tasks": 7}, "NeedsNewCluster"),
            ({"containers": [{"image": "other", "runFlux": True}]}, "NeedsNewCluster"),
            ({"containers": []}, REFUSED),
            ({"size": -1}, REFUSED),
        ],
        arrived=_is_waiting_for_pods,
        history=r"moorage.hpc/launched-spec|job-entrypoint \.data",  # both stay as they were at the launch
    ),
    Subject(
        RESERVATIONS,
        Reservation,
        Reservation.manifest("r", spec={"requests": {DEVICE: 1}}),
        [
            [{"requests": {DEVICE: 2}}],
            [{"requests": {"cpu": "1"}}, {"requests": {"cpu": "2", "memory": "1Gi"}}],
            [{"moorage": {"count": 2}}],
            [{"moorage": {"namespaces": [LAB]}}, {"moorage": {"project": "p"}}],
            [{"moorage": {"nodeSelector": {"kubernetes.io/hostname": "a"}}}],
        ],
        [
            ({"requests": {DEVICE: 9}}, "NoRoom"),
            ({"moorage": {"endTime": "2020-01-01T00:00:00Z"}}, "Expired"),
            ({"requests": {"cpu": "lots"}}, REFUSED),
            ({"moorage": {"count": 0}}, REFUSED),
        ],
        namespace="",
        arrived=lambda stage, _: has_claimants(stage, 0),
        history="Pod moorage-system/",  # room grows in place, by more placeholders; their sum is compared
    ),
    Subject(
        FEDERATION,
        Solver,
        Solver.manifest("s", spec={"intentID": "test", "selector": market.selector(), **market.ALL_THE_WAY}),
        [[{"moorage": {"namespaces": names}} for names in ([LAB], ["*"], [LAB, "default"])]],
        [({"selector": market.selector(cpu="-1")}, REFUSED), ({"moorage": {"count": 0}}, REFUSED)],
        namespace=MARKET,
    ),
]
