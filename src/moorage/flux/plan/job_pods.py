"""The pods of a Job, by index."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

from moorage.kube.model.builtin import ContainerStatus, Job, Pod
from moorage.text import hostlist

INDEX = "batch.kubernetes.io/job-completion-index"


def index_of(pod: Pod) -> int:
    text = pod.metadata.annotations.get(INDEX, "")
    return int(text) if text.isdecimal() else -1


def age_order(pod: Pod) -> tuple[bool, datetime]:
    """Sorts the pod that now stands for an index last."""
    return not (pod.finished or pod.deleting), pod.metadata.creation_timestamp or datetime.min.replace(tzinfo=UTC)


@dataclass(frozen=True)
class JobPods:
    job: Job
    pods: list[Pod]
    """With those that have ended, in `age_order`."""

    @classmethod
    def of(cls, job: Job, pods: Iterable[Pod]) -> "JobPods":
        return cls(job, sorted((pod for pod in pods if index_of(pod) >= 0), key=age_order))

    @property
    def size(self) -> int:
        return self.job.spec.parallelism

    @property
    def completed(self) -> set[int]:
        return set(hostlist.numbers(self.job.status.completed_indexes))

    @property
    def active(self) -> list[Pod]:
        return [pod for pod in self.pods if not (pod.finished or pod.deleting)]

    @property
    def joined(self) -> list[Pod]:
        return [pod for pod in self.active if self.runner(pod).started and self.runner(pod).state.running]

    @property
    def lead(self) -> Pod | None:
        return next((pod for pod in reversed(self.pods) if index_of(pod) == 0), None)

    def runner(self, pod: Pod) -> ContainerStatus:
        return pod.container(self.job.name)

    def may_have_jobs(self, pod: Pod) -> bool:
        """A broker can join and get a job before the kubelet reports that its container runs."""
        state = self.runner(pod).state
        is_starting = pod.spec.node_name and not (pod.finished or pod.deleting or state.terminated)
        return bool(state.running or is_starting)
