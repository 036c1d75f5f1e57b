#!/bin/bash
# usage: dw-requeue.sh FILE
# Lets the job on the file's first line run again after a failed pre_run. Slurm schedules it only once it has been
# updated. This update changes nothing else, so a hold stays.
set -u
read -r job <"$1"
rm -- "$1"
until scontrol update JobId="$job" Requeue=1; do sleep 1; done
