"""Roles, derived from what the controllers declare, so that a right is granted only while code needs it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from moorage import operator
from moorage.kube.admission import ACCESS_REVIEW
from moorage.kube.builtin import WEBHOOK_CONFIGURATIONS, Event, Lease, Secret
from moorage.kube.controller import Grant, Reconciler
from moorage.kube.manager import AUDIENCES, Part
from moorage.kube.model import Api, CustomResource, Key, Manifest
from moorage.storage import names
from moorage.storage.agent import process as agent

_RBAC = "rbac.authorization.k8s.io"
_READ = ("get", "list", "watch")
_WRITE = ("create", "patch", "delete")


class _Rules:
    def __init__(self) -> None:
        self._verbs: dict[tuple[str, str, str], set[str]] = defaultdict(set)

    def allow(self, api: Api, verbs: Iterable[str], subresource: str = "", *, name: str = "") -> None:
        self._verbs[api.group, f"{api.plural}/{subresource}".rstrip("/"), name].update(verbs)

    def allow_reconciler(self, reconciler: Reconciler[Any]) -> None:
        for kind in reconciler.kinds:
            self.allow(kind.api, _READ)
        for kind in reconciler.owns:
            self.allow(kind.api, _WRITE)
        self.allow_grants(reconciler.also)
        if issubclass(reconciler.kind, CustomResource):
            self.allow(reconciler.kind.api, ["patch"], "status" if reconciler.kind.status_subresource else "")
            self.allow(reconciler.kind.api, ["update"], "finalizers")  # to set blockOwnerDeletion on children
        if reconciler.finalize:
            self.allow(reconciler.kind.api, ["patch"])

    def allow_grants(self, grants: Iterable[Grant]) -> None:
        for grant in grants:
            self.allow(grant.kind.api, grant.verbs, grant.subresource, name=grant.name)

    def role(self, kind: str, name: str) -> Manifest:
        rules = [
            {"apiGroups": [group], "resources": [resource], "verbs": sorted(verbs)}
            | ({"resourceNames": [only]} if only else {})
            for (group, resource, only), verbs in sorted(self._verbs.items())
        ]
        return _object(kind, name, rules=rules)


def operator_roles(parts: Sequence[Part]) -> list[Manifest]:
    everywhere, at_home = _Rules(), _Rules()
    everywhere.allow(Event.api, ["create"])
    everywhere.allow(ACCESS_REVIEW, ["create"])
    for configuration in WEBHOOK_CONFIGURATIONS:
        everywhere.allow(configuration.api, [*_READ, "patch"], name=operator.WEBHOOK)
    for reconciler in (reconciler for part in parts for reconciler in part.reconcilers):
        everywhere.allow_reconciler(reconciler)
    for api, name, verbs in ((Lease.api, operator.NAME, ["get"]), (Secret.api, operator.WEBHOOK, _READ)):
        at_home.allow(api, ["create"])  # RBAC cannot limit creation by name
        at_home.allow(api, [*verbs, "patch"], name=name)
    account = operator.KEY
    return [*_bound(everywhere, "ClusterRole", account), *_bound(at_home, "Role", account)]


def agent_roles() -> list[Manifest]:
    """For the whole cluster, because its namespaces come and go with the nodes."""
    rules = _Rules()
    rules.allow(Event.api, ["create"])
    rules.allow_grants(agent.GRANTS)
    for reconciler in agent.reconcilers():
        rules.allow_reconciler(reconciler)
    return _bound(rules, "ClusterRole", Key(names.HOME, agent.NAME))


def user_roles(parts: Sequence[Part]) -> list[Manifest]:
    """One ClusterRole per audience, bound to nobody. All may read every kind."""
    roles = []
    for audience in AUDIENCES:
        rules = _Rules()
        for part in parts:
            for kind in part.kinds:
                rules.allow(kind.api, _READ)
            for kind in part.kinds if audience == "administrator" else part.delegated.get(audience, ()):
                rules.allow(kind.api, [*_WRITE, "update"])
                if kind.scaled_by:
                    rules.allow(kind.api, ["get", "patch", "update"], "scale")
            for holder, grants in part.privileges.items():
                rules.allow_grants(grants if audience in (holder, "administrator") else ())
        roles.append(rules.role("ClusterRole", f"moorage-{audience}"))
    return roles


def _bound(rules: _Rules, kind: str, account: Key) -> list[Manifest]:
    """A role and its binding, both named after the service account."""
    role = {"apiGroup": _RBAC, "kind": kind, "name": account.name}
    subject = {"kind": "ServiceAccount", "name": account.name, "namespace": account.namespace}
    return [rules.role(kind, account.name), _object(f"{kind}Binding", account.name, roleRef=role, subjects=[subject])]


def _object(kind: str, name: str, **body: object) -> Manifest:
    scope = {} if kind.startswith("Cluster") else {"namespace": operator.NAMESPACE}
    return {"apiVersion": f"{_RBAC}/v1", "kind": kind, "metadata": {"name": name, **scope}, **body}
