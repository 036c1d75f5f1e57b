"""What a take-over leaves on the objects that it changes. The way back is read from these."""

TAKEN = "moorage.hpc/taken-over"
"""The label of what upstream's installer made and Moorage now needs."""
REPLICAS = "moorage.hpc/replicas"
"""On a Deployment that was scaled to 0: how many it had."""
NOWHERE = "moorage.hpc/stopped"
"""A label that no node has. A DaemonSet cannot be scaled, so it is stopped by selecting this."""
FINALIZERS = "moorage.hpc/upstream-finalizers"
"""On a resource: those that were taken off, with commas between them."""
NEVER = {"name": TAKEN, "expression": "false"}
"""The match condition of a webhook that is switched off."""
HOME = "moorage-take-over"
"""The name of the guard, and of the namespace that keeps upstream's CRDs. It outlasts an uninstall."""
