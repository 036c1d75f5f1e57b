#!/bin/bash
# usage: follow.sh JOB SINCE [once]
# Copies a job's output as it is written, and exits as the job does, once its storage has been staged out and freed.
# An array exits as its worst task does.
# Files that were last written before the time SINCE are an earlier job's. With `once`, it stops at what is there now.
set -u
job=$1 since=$2 once=${3:-}
declare -A copied=()
# The kernel dates files by a clock that may lag a little.
since=$((${since%.*} * 1000 + 10#$(printf '%.3s' "${since#*.}") - 20))

say() {
    echo "moorage: $*" >&2
}

values() {
    grep -oP "$1" <<<"$record"
}

is_over() {
    local ends='COMPLETED|FAILED|CANCELLED|TIMEOUT|NODE_FAIL|OUT_OF_MEMORY|BOOT_FAIL|DEADLINE|PREEMPTED'
    ! values '^ +JobState=\K\w+' | grep -qvxE "$ends" &&
        ! values '^ +BurstBufferState=\K\S+' | grep -qvxE 'pending|complete'
}

# Prints each task's file for a stream. scontrol 24.11 leaves the patterns for the node, step and task unfilled.
# Later releases print no file for errors that go to the output, nor the default output of a job from before an upgrade.
paths() {
    awk -v stream="$1" '
        /^JobId=/ { name = $2 ~ /^ArrayJobId=/ ? substr($2, 12) "_" substr($3, 13) : substr($1, 7) }
        $1 ~ /^BatchHost=/ { host = substr($1, 11) }
        sub(/^ +WorkDir=/, "") { usual = $0 "/slurm-" name ".out" }
        sub("^ +" stream "=", "") {
            gsub(/%N/, host); gsub(/%[nt]/, 0); gsub(/%s/, "batch")
            if ($0 != "") print; else if (stream == "StdOut") print usual
        }' <<<"$record"
}

# What Moorage adds to the file is not the job's output. A failure is said at the end.
own_lines() {
    if [[ $record == *BurstBufferState=* ]]; then
        LC_ALL=C sed -e '/^moorage: job [0-9_]*: #DW: /w /dev/stderr' -e '/^moorage: job [0-9_]*: #DW\( failed\)\?: /d'
    else
        cat
    fi
}

copy_new() {
    local size written from=${copied[$1]:-0}
    [[ -f $1 ]] && read -r size written < <(stat -L -c '%s %.3Y' -- "$1") && ((${written/./} >= since)) || return 0
    ((size >= from)) || from=0 # a requeued job starts its file again
    ((size == from)) || dd if="$1" iflag=skip_bytes,count_bytes skip="$from" count=$((size - from)) bs=1M status=none | own_lines
    copied[$1]=$size
}

copy_all() {
    local file
    for file in "${outputs[@]}"; do copy_new "$file"; done
    for file in "${errors[@]}"; do copy_new "$file" >&2; done
}

while :; do
    if ! record=$(scontrol show job "$job" 2>&1); then
        if [[ $record == *'Invalid job id'* ]]; then
            say "Slurm no longer knows job $job, so how it ended is unknown"
            exit 1
        fi
        say "waiting for slurmctld: ${record##*$'\n'}"
        sleep 2
        continue
    fi
    mapfile -t outputs < <(paths StdOut)
    mapfile -t errors < <(paths StdErr | grep -vxFf <(paths StdOut))
    copy_all
    ! is_over || break
    [[ -z $once ]] || exit 0
    reason=$(values '^ +JobState=PENDING Reason=\K\S+' | head -n 1 | tr _ ' ')
    [[ $reason != Constraints || $record != *dw_room* ]] || reason='for nodes that have its storage, or room for it'
    values '^ +BurstBufferState=\K\S+' | grep -qxE 'pre-run|post-run|staging-out|teardown' || last_unstaged=$SECONDS
    ((SECONDS - ${last_unstaged:-0} < 10)) || reason="for its storage; see moorage why job/$job"
    if ((SECONDS >= 3)) && [[ -n $reason && $reason != None && $reason != "${told:-}" ]]; then
        say "job $job waits: $reason"
        told=$reason
    fi
    if ((SECONDS < 60)); then sleep 0.25; else sleep 1; fi
done

# One line for each task that has any. Slurm adds a line to SystemComment for each hook that fails, but after pre_run it
# runs the job again.
trouble=$(awk '
    $1 ~ /^JobId=/ { name = $2 ~ /^ArrayJobId=/ ? substr($2, 12) "_" substr($3, 13) : substr($1, 7); told = 0 }
    told || (!/^ +Comment=/ && / burst_buffer\/lua: pre_run: /) { next }
    sub(/^ +Comment=.*#DW failed: /, "") || sub(/^( +SystemComment=|[0-9]).* burst_buffer\/lua: [a-z_]+: /, "") {
        print "moorage: job " name ": #DW failed: " $0
        told = 1
    }' <<<"$record")
[[ -z $trouble ]] || echo "$trouble" >&2
host=$(values '^ +BatchHost=\K\S+' | head -n 1)
if [[ -z $trouble && -n $host && ${#copied[@]} == 0 && ${outputs[0]:-/dev/null} != /dev/null ]]; then
    say "no output is in sight: $host could not write ${outputs[0]}, or it is not on a shared volume (see --chdir)"
fi
worst=0
while IFS=: read -r code signal; do
    ((signal == 0)) || code=$((128 + signal))
    ((code <= worst)) || worst=$code
done < <(values '^ +Requeue=.* ExitCode=\K[0-9]+:[0-9]+')
ending=$(values '^ +JobState=\K\w+' | grep -v COMPLETED | head -n 1)
[[ -z $ending ]] || say "job $job ended as $ending"
[[ -z $ending$trouble ]] || ((worst > 0)) || worst=1
exit $((worst > 255 ? 255 : worst))
