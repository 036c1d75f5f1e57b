"""What the Flux Operator, NNF, Cortex and FLUIDOS have running."""

from types import SimpleNamespace

from tests.support.predecessors.site import minimal_crd, real_or, thing

FLUX = "flux-framework.org/v1alpha2"
DWS, NNF = "dataworkflowservices.github.io", "nnf.cray.hpe.com"
CORTEX = "reservations.cortex/v1alpha1"
NODECORE, TRADE = "nodecore.fluidos.eu/v1alpha1", "reservation.fluidos.eu/v1alpha1"
WLM_FINALIZER = "flux-framework.readthedocs.io/workflow"
LIQO_TOKEN = "the-sellers-peering-token"


def flux_crds():
    return real_or([minimal_crd(FLUX, "MiniCluster")], "flux")


def storage_crds():
    dws = [
        minimal_crd(f"{DWS}/v1alpha2", kind, status=kind != "Workflow") for kind in ("Workflow", "DirectiveBreakdown")
    ]
    dws += [minimal_crd(f"{DWS}/v1alpha2", kind) for kind in ("Servers", "Computes")]
    return real_or([*dws, minimal_crd(f"{NNF}/v1alpha2", "NnfNodeBlockStorage")], "storage")


def cortex_crds():
    return real_or([minimal_crd(CORTEX, "Reservation", scope="Cluster")], "reservations")


def fluidos_crds():
    kinds = ((NODECORE, "Solver"), (NODECORE, "Allocation"), (TRADE, "Contract"))
    return real_or([minimal_crd(*each) for each in kinds], "federation")


async def mini_cluster(site, ns, name="lammps"):
    """Launched with three pods, and since scaled to two."""
    await site.namespace(ns)
    spec = {"size": 2, "tasks": 2, "containers": [{"image": "example.org/lammps", "command": "lmp"}]}
    ready = {"type": "JobMiniClusterReady", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}
    ready |= dict.fromkeys(("reason", "message"), ready["type"])
    status = {"size": 2, "maximumSize": 3, "jobid": "", "selector": f"hpa-selector={name}", "conditions": [ready]}
    cluster = await site.make(thing(FLUX, "MiniCluster", name, ns, spec=spec, status=status))
    data = {"wait-0": "#!/bin/bash\nflux start", "flux-view": "#!/bin/bash", "curve.cert": "the brokers' key"}
    service = {"clusterIP": "None", "selector": {"job-name": name}}
    runner = {"name": name, "image": "example.org/lammps", "command": ["/bin/bash", "/flux_operator/wait-0.sh"]}
    job = {
        "completionMode": "Indexed",
        "completions": 2,
        "parallelism": 2,
        "backoffLimit": 100,
        "activeDeadlineSeconds": 31500000,
        "template": {
            "metadata": {"labels": {"app.kubernetes.io/name": name, "hpa-selector": name, "namespace": ns}},
            "spec": {"subdomain": "flux-service", "restartPolicy": "OnFailure", "containers": [runner]},
        },
    }
    return SimpleNamespace(
        cluster=cluster,
        scripts=await site.make(thing("v1", "ConfigMap", f"{name}-entrypoint", ns, data=data), cluster),
        service=await site.make(thing("v1", "Service", "flux-service", ns, spec=service), cluster),
        job=await site.make(thing("batch/v1", "Job", name, ns, spec=job), cluster),
    )


async def proposed_workflow(site, name="fluxjob-7"):
    """A job that waits in its queue: Proposal is done, and nothing is allocated."""
    api, line = f"{DWS}/v1alpha2", "#DW jobdw type=xfs capacity=10GiB name=scratch"

    def entry(state):
        done = {"completed": True, "status": "Completed"} if state == "Proposal" else {}
        pending = {"completed": False, "status": "Pending", "lastHB": 0, "taskID": ""}
        return {"driverID": "nnf", "dwdIndex": 0, "watchState": state, **pending, **done}

    def child(kind, suffix, owner, finalizers, **body):
        labels = {f"{DWS}/owner.kind": owner["kind"], f"{NNF}/directive_index": "0"}
        for role, of in (("owner", owner), ("workflow", workflow)):
            labels |= {f"{DWS}/{role}.{key}": of["metadata"][key] for key in ("name", "namespace", "uid")}
        metadata = {"labels": labels, "finalizers": finalizers}
        return site.make(thing(api, kind, name + suffix, "default", metadata, **body), owner)

    spec = {
        "desiredState": "Proposal",
        "dwDirectives": [line],
        "userID": 1001,
        "groupID": 1001,
        "wlmID": "flux",
        "jobID": 7,
    }
    drivers = [entry(state) for state in ("Proposal", "Setup", "PreRun", "PostRun", "Teardown")]
    status = {"state": "Proposal", "ready": True, "status": "Completed", "drivers": drivers}
    held = {"finalizers": [f"{DWS}/workflow", f"{NNF}/nnf_workflow", WLM_FINALIZER]}
    workflow = await site.make(thing(api, "Workflow", name, "default", held, spec=spec, status=status))
    spec = {"directive": line, "userID": 1001}
    breakdown = await child("DirectiveBreakdown", "-0", workflow, [f"{NNF}/directiveBreakdown"], spec=spec)
    return SimpleNamespace(
        workflow=workflow,
        breakdown=breakdown,
        servers=await child("Servers", "-0", breakdown, [f"{NNF}/nnf-servers"], spec={}),
        computes=await child("Computes", "", workflow, []),
    )


def allocated_block():
    held = {"finalizers": [f"{NNF}/nnf_node_block_storage"]}
    spec = {"allocations": [{"capacity": 2**30}], "sharedAllocation": False}
    return thing(f"{NNF}/v1alpha2", "NnfNodeBlockStorage", "default-job-0-xfs-0", "default", held, spec=spec)


async def placed_reservation(site, name, host):
    nova = {"projectID": "p", "flavorName": "m1", "flavorExtraSpecs": {"capabilities:hypervisor_type": "QEMU"}}
    spec = {
        "creator": "commitments syncer",
        "requests": {"cpu": "2", "memory": "1Gi"},
        "scheduler": {"cortexNova": nova},
    }
    return await site.make(thing(CORTEX, "Reservation", name, spec=spec, status={"phase": "active", "host": host}))


async def purchase(site):
    """A solved Solver, and what it has bought."""
    ns = "fluidos"
    buyer, seller = (
        {"domain": "fluidos.eu", "nodeID": each, "ip": f"{each}.invalid:3004"} for each in ("here", "there")
    )
    await site.namespace(ns)
    identity = await site.make(thing("v1", "ConfigMap", "fluidos-network-manager-identity", ns, data=buyer))
    flavour = {
        "providerID": "there",
        "type": "k8s-fluidos",
        "characteristics": {"architecture": "amd64", "cpu": "4", "memory": "8Gi", "pods": "110"},
        "policy": {},
        "owner": seller,
        "price": {"amount": "", "currency": "", "period": ""},
        "optionalFields": {"workerID": "far-node"},
    }
    spec = {
        "flavour": {"metadata": {"name": "fluidos.eu-k8s-fluidos-0a1b2c3d"}, "spec": flavour},
        "transactionID": "0a1b-1",
        "buyer": buyer,
        "buyerClusterID": "liqo-here",
        "seller": seller,
        "sellerCredentials": {
            "clusterID": "c1",
            "clusterName": "far",
            "token": LIQO_TOKEN,
            "endpoint": "https://far.invalid",
        },
        "expirationTime": "2099-01-01T00:00:00Z",
    }
    contract = await site.make(thing(TRADE, "Contract", "contract-fluidos.eu-k8s-fluidos-0a1b2c3d-9f2e", ns, spec=spec))
    spec = {"intentID": "more", "findCandidate": True, "reserveAndBuy": True, "enstablishPeering": True}
    status = dict.fromkeys(("findCandidate", "reserveAndBuy", "peering"), "Solved")
    status |= {"solverPhase": {"phase": "Solved"}, "contract": {"name": contract["metadata"]["name"], "namespace": ns}}
    solver = await site.make(thing(NODECORE, "Solver", "more", ns, spec=spec, status=status))
    return SimpleNamespace(identity=identity, contract=contract, solver=solver)
