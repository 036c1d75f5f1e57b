"""Which hosts the external scheduler may choose from."""

from collections.abc import Mapping, Sequence

from moorage.capacity import page
from moorage.kube.builtin import Node
from moorage.reservations import extra_specs, plan
from moorage.reservations.api import HYPERVISOR_TYPE, Reservation
from moorage.reservations.external.nova import Hypervisor


def candidates(
    reservation: Reservation, hypervisors: Sequence[Hypervisor] | None, nodes: Mapping[str, Node]
) -> list[Hypervisor]:
    """At a site without Nova, which has no `hypervisors`, the nodes stand for them."""
    spec = reservation.spec
    assert spec.nova
    wanted, constraints = spec.nova.flavor_extra_specs[HYPERVISOR_TYPE], plan.constraints(spec)
    if hypervisors is None:
        label = f"{extra_specs.CAPABILITY}hypervisor_type"
        hypervisors = [Hypervisor(name, name, node.metadata.labels.get(label, wanted)) for name, node in nodes.items()]

    def suits(host: str) -> bool:
        if node := nodes.get(host):
            return node.schedulable and page.accepts(node, constraints)
        return spec.moorage.count == 1 and not spec.moorage.node_selector  # the scheduler knows of neither

    return [each for each in hypervisors if each.type == wanted and suits(each.host)]
