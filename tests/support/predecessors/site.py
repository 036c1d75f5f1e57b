"""Writes objects as an upstream operator or its installer would, and reads them back whole."""

import json
from dataclasses import dataclass

from moorage.kube.client import MERGE_PATCH, Client
from moorage.kube.errors import NotFound
from moorage.kube.model import Api
from tests.support import documents
from tests.support.waiting import eventually

CRDS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"
_ANYTHING = {"type": "object", "x-kubernetes-preserve-unknown-fields": True}
_PLURALS = {"Computes": "computes", "Servers": "servers"}


def thing(api_version, kind, name, namespace="", metadata=None, **body):
    place = {"namespace": namespace} if namespace else {}
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name, **place, **(metadata or {})}, **body}


def path(obj, *, collection=False):
    api = Api.of(obj["apiVersion"], obj["kind"])
    api = api._replace(plural=_PLURALS.get(api.kind, api.plural))
    return api.path(obj["metadata"].get("namespace", ""), "" if collection else obj["metadata"]["name"])


def minimal_crd(api_version, kind, *, scope="Namespaced", status=True, spec=_ANYTHING):
    api = Api.of(api_version, kind)
    plural = _PLURALS.get(kind, api.plural)
    version = {
        "name": api.version,
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": {**_ANYTHING, "properties": {"spec": spec}}},
        **({"subresources": {"status": {}}} if status else {}),
    }
    body = {"group": api.group, "names": {"kind": kind, "plural": plural}, "scope": scope, "versions": [version]}
    return thing("apiextensions.k8s.io/v1", "CustomResourceDefinition", f"{plural}.{api.group}", spec=body)


def real_or(minimal, part):
    """Upstream's own CRDs of these kinds, where there is a copy of them."""
    directory = documents.UPSTREAM / part / "crds"
    if not directory.exists():
        return minimal
    real = {each["metadata"]["name"]: each for file in directory.iterdir() for each in documents.read(file)}
    return [real[each["metadata"]["name"]] for each in minimal]


def condition(obj, type="Ready"):
    return next((each for each in obj.get("status", {}).get("conditions") or () if each["type"] == type), {})


@dataclass(frozen=True)
class Site:
    client: Client

    async def make(self, obj, owner=None, *, controller=True):
        """Under the field manager's name that a kubebuilder program has."""
        metadata, query = dict(obj["metadata"]), {"fieldManager": "manager"}
        if owner:
            reference = {key: owner[key] for key in ("apiVersion", "kind")} | {"blockOwnerDeletion": True}
            reference |= {key: owner["metadata"][key] for key in ("name", "uid")}
            metadata["ownerReferences"] = [reference | ({"controller": True} if controller else {})]
        body = {**obj, "metadata": metadata}
        made = json.loads(await self.client.request("POST", path(obj, collection=True), body, query=query))
        if "status" in obj and made.get("status") != obj["status"] and obj["kind"] != "CustomResourceDefinition":
            return await self.patch(made, {"status": obj["status"]}, "/status")
        return made

    async def define(self, crds):
        made = [await self.make(each) for each in crds]
        return [await self.established(each) for each in made]

    async def established(self, crd):
        return await self.until(crd, lambda found: condition(found, "Established")["status"] == "True")

    async def namespace(self, name):
        await self.client.apply(thing("v1", "Namespace", name))
        await self.client.apply(thing("v1", "ServiceAccount", "default", name))

    async def operator(self, namespace, name, image, group, *, kind="Deployment", pod=None):
        """With the rights on its kinds that each of them has."""
        await self.namespace(namespace)
        rbac, role = "rbac.authorization.k8s.io", f"{namespace}-{name}"
        rules = [{"apiGroups": [group], "resources": ["*"], "verbs": ["*"]}]
        await self.client.apply(thing(f"{rbac}/v1", "ClusterRole", role, rules=rules))
        binding = {
            "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": namespace}],
        }
        await self.client.apply(thing(f"{rbac}/v1", "ClusterRoleBinding", role, **binding))
        template = {
            "metadata": {"labels": {"app": name}},
            "spec": {"containers": [{"name": "manager", "image": image}]},
        }
        template["spec"] |= pod or {}
        spec = {"selector": {"matchLabels": {"app": name}}, "template": template}
        return await self.make(
            thing("apps/v1", kind, name, namespace, spec=spec | ({"replicas": 2} if kind == "Deployment" else {}))
        )

    async def webhook(self, deployment, name, group, resource):
        """Nothing answers it, so while it is on, every write that it covers fails."""
        namespace, app = deployment["metadata"]["namespace"], deployment["metadata"]["name"]
        await self.make(
            thing("v1", "Service", app, namespace, spec={"selector": {"app": app}, "ports": [{"port": 443}]})
        )
        hook = {
            "name": name,
            "clientConfig": {"service": {"namespace": namespace, "name": app}},
            "rules": [{"apiGroups": [group], "apiVersions": ["*"], "resources": [resource], "operations": ["UPDATE"]}],
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
        }
        return await self.make(
            thing("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", app, webhooks=[hook])
        )

    async def get(self, obj):
        try:
            return json.loads(await self.client.request("GET", path(obj)))
        except NotFound:
            return None

    async def all(self, collection):
        return json.loads(await self.client.request("GET", collection))["items"]

    async def patch(self, obj, change, subresource=""):
        options = {"content_type": MERGE_PATCH, "query": {"fieldManager": "manager" if subresource else "kubectl"}}
        return json.loads(await self.client.request("PATCH", path(obj) + subresource, change, **options))

    async def until(self, obj, check):
        async def passes():
            found = await self.get(obj)
            assert found, f"there is no {obj['metadata']['name']}"
            assert check(found), {**found, "metadata": found["metadata"] | {"managedFields": ...}}
            return found

        return await eventually(passes, timeout=60)

    async def reaches(self, obj, reason, type="Ready"):
        def holds(found):
            wanted = {"reason": reason, "observedGeneration": found["metadata"]["generation"]}
            return wanted.items() <= condition(found, type).items()

        return await self.until(obj, holds)
