# Written by `make generate`, from src/moorage/install.

# Where `moorage image push` has put the images. Only a sandbox has them at the default.
registry: "moorage.local"

# Whole references, such as one with a digest. An empty one is this version's image in the registry.
images:
  # The operator.
  operator: ""
  # The storage agents.
  agent: ""
  # The pods that hold room.
  placeholder: ""

# A Secret for pulling the images, in moorage-system and nnf-system.
pullSecret: ""

# Each brings its own CRDs, rights and webhooks. Switching one off deletes none of its CRDs or resources.
parts:
  # Slurm clusters, on Slinky's API.
  slurm: true
  # MiniClusters, on the Flux Operator's API.
  flux: true
  # Scratch space for jobs, on the APIs of DWS and NNF. It runs privileged agents in nnf-system.
  storage: true
  # Gangs. Reservations and federation bring it along.
  capacity: true
  # Reserved room, on Cortex's API.
  reservations: true
  # Trade with other clusters, on the APIs of FLUIDOS.
  federation: true

# Of the operator. One leads, all serve admission, and a PodDisruptionBudget lets one go at a time.
replicas: 2

# The operator's pods.
operator:
  # Memory grows with the cluster's pods and nodes.
  resources: {"requests": {"cpu": "50m", "memory": "128Mi"}}
  # As in a pod's spec.
  nodeSelector: {}
  # As in a pod's spec. The replicas prefer different nodes anyway.
  affinity: {}
  # As in a pod's spec.
  tolerations: []
  # As in a pod's spec.
  priorityClassName: ""
  # Added to each pod.
  podAnnotations: {}

# The storage agents' pods. They run on the nodes that offer storage, whatever their taints.
agent:
  # Copies of jobs' data run within these.
  resources: {"requests": {"cpu": "20m", "memory": "96Mi"}}
  # As in a pod's spec.
  priorityClassName: ""
  # Added to each pod.
  podAnnotations: {}

# Has the Prometheus Operator scrape every replica.
serviceMonitor:
  # Needs that operator's CRDs.
  enabled: false
  # Those by which your Prometheus selects it.
  labels: {}
  # Between scrapes.
  interval: "30s"

# Gives the Prometheus Operator the rules in alerts.yaml.
prometheusRule:
  # Needs that operator's CRDs.
  enabled: false
  # Those by which your Prometheus selects it.
  labels: {}
