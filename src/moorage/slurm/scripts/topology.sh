#!/bin/bash
# usage: topology.sh show | move PLACE NODES [PLACE NODES]... | release
# Runs in slurmctld's pod. The REST API shows no switches, and a cluster need not have one.
set -euo pipefail
case $1 in
show)
    # A placeholder that names a pod in its comment has been a worker's record, and so has been in the topology.
    scontrol --all --future --oneliner show nodes |
        sed -nE 's/^NodeName=(\S+) .* Comment=\{"namespace".*/Record=\1/p; t
                 s/^NodeName=(\S+) .*( State=FUTURE| Reason=slurm-operator: scaled to zero).*/Placeholder=\1/p; t
                 s/^NodeName=(\S+) .*/Record=\1/p'
    scontrol show topology || true # it fails where there is none
    ;;
move)
    shift
    while (($#)); do
        scontrol update NodeName="$2" Topology="$1"
        shift 2
    done
    ;;
release)
    # Slurm 24.11 holds a job for good if it looks at it while too few of its nodes are in the topology.
    squeue --all --noheader --states=pending --format='%i %r' | awk '$2 == "BadConstraints" { print $1 }' |
        sed -E 's/%[0-9]+//' | xargs --no-run-if-empty scontrol release
    ;;
esac
