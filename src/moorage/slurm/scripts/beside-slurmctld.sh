#!/bin/bash
# Does for the operator what Slurm's REST API cannot do in every release, and what must not wait for the operator.
# It takes its orders from mounted files.
set -u
trap 'exit 0' TERM
orders=/mnt/orders
# The address of a node that has no pod. Slurm stalls on a name that does not resolve, and Linux refuses at once to connect
# to a multicast address. Loopback will not do: a worker that forwards Slurm's ping there answers for that node itself.
[[ ${KUBERNETES_SERVICE_HOST:-} == *:* ]] && nowhere=ff05:: || nowhere=224.0.0.0
declare -A reserved=()

# Has slurmctld read a new configuration and hand it to the workers. RECONFIGURE lists the occasions: `start`, for
# what changed while it was down, and `change`. A reconfiguration interrupts every job's hooks, so what the workers
# were last handed is noted beside the saved state, and a plain restart causes none.
reconfigure() {
    local version contents occasion=start handed=/mnt/state/configured.$HOSTNAME
    if [[ -e /dev/shm/slurmctld.hung ]]; then # the probe has had it restarted, perhaps in the middle of one
        rm -f "$handed" /dev/shm/slurmctld.hung
        [[ $RECONFIGURE == *start* ]] && configured= || configured=unknown
    fi
    [[ -z ${configured:-} ]] || occasion=change
    version=$(readlink /etc/slurm/..data)
    [[ $version != "${configured:-}" ]] || return 0
    contents=$(cd "/etc/slurm/$version" && sha256sum -- * | sha256sum) || return 0
    if [[ $RECONFIGURE == *$occasion* && ($occasion == change || $contents != "$(cat "$handed" 2>/dev/null)") ]]; then
        rm -f "$handed"
        { [[ $occasion == start ]] && is_alone; } || announce_and_reconfigure || return 0
        echo "$contents" >"$handed"
    fi
    configured=$version
    echo "slurmctld has its configuration"
}

# The hooks of #DW lines launch no job while the flag is there, and launches that are under way get time to go out.
announce_and_reconfigure() {
    local code=0
    [[ ! -e /etc/slurm/dw-records.lua ]] || { touch /run/slurmctld/stopping && sleep 2; }
    scontrol reconfigure || code=$?
    rm -f /run/slurmctld/stopping
    return "$code"
}

# A slurmctld without nodes has nobody to tell. That spares a new cluster a reconfiguration while it registers with
# slurmdbd, in which 24.11 has been seen to hang.
is_alone() {
    local nodes
    nodes=$(list_nodes) && [[ -z $nodes ]]
}

# Prints the name, features and state of every node, also of one that is in no partition.
list_nodes() {
    scontrol --all --future --oneliner show nodes |
        sed -nE 's/^NodeName=(\S+) .* AvailableFeatures=(\S+) .* State=([A-Z]+)\S* ThreadsPerCore=.*/\1 \2 \3/p'
    return "${PIPESTATUS[0]}"
}

# Prints `nowhere` for each line of $1.
addresses() {
    awk -v address="$nowhere" '{ print address }' <<<"$1" | paste -sd,
}

# Migrates the saved placeholders of Moorage's first release.
move_off_loopback() {
    local names
    names=$(scontrol --all --oneliner show nodes | sed -nE 's/^NodeName=(\S+) .* NodeAddr=(127\.0\.0\.1|::1) .*/\1/p')
    [[ -z $names ]] || scontrol update NodeName="$(paste -sd, <<<"$names")" NodeAddr="$(addresses "$names")"
}

# Makes records for workers that autoscaling may start, so that jobs for them are accepted and wait.
make_placeholders() {
    local hostlist attributes names missing future gres reason
    while read -r hostlist attributes; do
        names=$(scontrol show hostnames "$hostlist" | sort)
        missing=$(comm -23 - <(cut -d' ' -f1 <<<"$known" | sort) <<<"$names" | paste -sd,)
        gres=$(grep -oP '(^| )\KGres=\S+' <<<"$attributes")
        read -ra attributes <<<"$attributes"
        # Nothing runs on a FUTURE node, so it is the only kind that may be set down from here.
        if [[ -n $missing ]]; then
            scontrol create NodeName="$missing" "${attributes[@]}" State=FUTURE
            known=$(list_nodes)
        fi
        future=$(comm -12 - <(awk '$3 == "FUTURE" { print $1 }' <<<"$known" | sort) <<<"$names")
        [[ -n $future ]] || continue
        names=$(paste -sd, <<<"$future") reason='slurm-operator: scaled to zero'
        # A late answer from an earlier worker of its name ends DOWN. The operator lifts the drain for a real one.
        scontrol update NodeName="$names" State=DRAIN Reason="$reason" || continue
        # Slurm saves the Gres of an update but not of a creation, and would lose the GPUs' type at its next start.
        scontrol update NodeName="$names" State=DOWN ${gres:+"$gres"} NodeAddr="$(addresses "$future")" Reason="$reason"
    done <"$orders/placeholders"
}

# Holds the nodes of each set that has a maintenance window, and lets go of windows that are no longer wanted.
reserve_windows() {
    local name feature start end flags nodes
    local -A wanted
    while read -r name feature start end flags; do
        nodes=$(awk -v feature=",$feature," 'index("," $2 ",", feature) { print $1 }' <<<"$known" | sort -u | paste -sd,)
        [[ -n $nodes && $end -gt $EPOCHSECONDS ]] || continue
        wanted[$name]="$start $end $flags $nodes"
        [[ ${reserved[$name]:-} != "${wanted[$name]}" ]] || continue
        scontrol delete ReservationName="$name" 2>/dev/null
        ((start > EPOCHSECONDS)) && start=$(date -d "@$start" +%FT%T) || start=now
        scontrol create reservation ReservationName="$name" Users=slurm Nodes="$nodes" Flags="$flags" \
            StartTime="$start" EndTime="$(date -d "@$end" +%FT%T)" && reserved[$name]=${wanted[$name]}
    done <"$orders/windows"
    for name in "${!reserved[@]}"; do
        [[ -v wanted[$name] ]] || { scontrol delete ReservationName="$name"; unset "reserved[$name]"; }
    done
}

# Prints the batch step, the node and the start of each running job for which no worker has that step.
jobs_without_process() {
    local running found
    running=$(squeue --all --noheader --states=running --format='%A.batch %B %S') || return
    [[ -n $running ]] || return 0
    found=$(cut -d' ' -f1 <<<"$running" | xargs -n 500 | tr ' ' , |
        xargs -I STEPS timeout 60 sstat --noheader --parsable2 --format=JobID --jobs=STEPS 2>/dev/null)
    grep -vwFf <(echo "${found:-none.batch}") <<<"$running" || true
}

# A slurmctld that starts from its saved state can have a job as running that it never launched, or whose end it has
# lost. It requeues such a job when the node next registers, and an undrain is the only way to ask a node for that.
# Until the node has answered it counts as not responding, and a job's first srun that comes then waits for two minutes.
# A job that is just starting or ending has no process either, so only those count that had none at an earlier look, $1.
find_lost_jobs() {
    local still node record
    [[ -n $1 ]] || return 0
    still=$(jobs_without_process) || return
    while read -r node; do
        record=$(sinfo --all --noheader --Node --nodes="$node" --format='%T %E' | head -n 1)
        [[ $record =~ ^(alloc|mix|comp|drain|fail|maint|reserved) ]] || continue
        scontrol update NodeName="$node" State=UNDRAIN
        [[ $record == drain* ]] || continue
        for _ in {1..60}; do
            scontrol update NodeName="$node" State=DRAIN Reason="${record#* }" && break
            sleep 1
        done
    done < <(grep -xFf <(echo "$1") <<<"$still" | cut -d' ' -f2 | sort -u)
}

setting() {
    grep -oP "^$1 +=\\s*\\K\\S+" <<<"$config"
}

# A job that slurmctld has saved in the middle of a step, and without its burst buffer's record, would wait for ever. A
# start restores the records of the jobs that the hooks have noted (see dw-records.lua). This notes the others: those
# whose first hook had yet to begin, or was of a release that noted nothing.
restore_lost_records() {
    local jobs recorded location job uid gid state directory lost=''
    jobs=$(squeue --all --noheader --states=all --Format='JobID: ,UserID: ,GroupID: ,BurstBufferState: ') || return
    recorded=$(scontrol show burst) || return
    location=$(setting StateSaveLocation)
    while read -r job uid gid state; do
        directory=/mnt/state${location#/var/spool/slurmctld}/hash.${job: -1}/job.$job
        [[ $state =~ ^(staging-|staged-out|post-run|teardown) && ! -e $directory/script.dw-owner ]] || continue
        grep -qE "JobID=($job |\S+\($job\))" <<<"$recorded" && continue
        mkdir -p "$directory" && echo "$job $uid $gid" >"$directory/script.dw-owner" && lost=1
    done <<<"$jobs"
    [[ -z $lost ]] || announce_and_reconfigure
}

watch_jobs() {
    local config started='' due='' suspects='' age pause=2
    while sleep "$pause"; do
        config=$(scontrol show config 2>/dev/null) || continue
        if [[ $(setting BOOT_TIME) != "$started" ]]; then
            started=$(setting BOOT_TIME) suspects=''
            due=$((SECONDS + $(setting BatchStartTimeout) + 12)) # until then Slurm gives every job the benefit of the doubt
        fi
        if [[ -n $due && $due -le $SECONDS && -z $suspects ]]; then
            if ! suspects=$(jobs_without_process) || [[ -n $suspects ]]; then
                due=$((SECONDS + $(setting BatchStartTimeout)))
            fi
        fi
        if [[ -n $due && $due -le $SECONDS ]]; then
            find_lost_jobs "$suspects" && { [[ ! -e /etc/slurm/dw-records.lua ]] || restore_lost_records; } && due=''
        fi
        [[ ! -e /etc/slurm/dw-gates.sh ]] || bash /etc/slurm/dw-gates.sh
        age=$(setting MinJobAge)
        pause=$((age < 60 ? 2 : 10))
    done
}

# Hooks run beside the slurmctld that is in control, which is the first one that answers.
is_in_control() {
    [[ $(scontrol ping | awk '$NF == "UP" { print $3; exit }') == "${HOSTNAME%%.*}" ]]
}

# Prints the jobs that are in their teardown, and whose lock no hook holds (see dw-records.lua).
teardowns_without_hook() {
    local jobs job
    jobs=$(squeue --all --noheader --states=all --Format='JobID: ,BurstBufferState: ') || return
    while read -r job; do
        [[ -e /run/slurmctld/teardown.$job ]] && ! flock --nonblock "/run/slurmctld/teardown.$job" true || echo "$job"
    done < <(awk '$2 == "teardown" { print $1 }' <<<"$jobs")
}

# To cancel a job that has yet to run, slurmctld kills its hooks in one thread and starts its teardown in another. If the
# kill comes second, the job keeps its storage until slurmctld next starts. So that is reconfigured, once for such a job.
# It takes four looks in a row, since Slurm pauses for 20 s in all between the tries of a teardown that fails.
resume_killed_teardowns() {
    local found job looks=() due
    while sleep 8; do
        [[ -e /etc/slurm/dw-records.lua ]] || continue
        is_in_control || continue
        found=$(teardowns_without_hook) || continue
        for job in "${!looks[@]}"; do grep -qx "$job" <<<"$found" || unset 'looks[job]'; done
        due=''
        for job in $found; do
            looks[job]=$((${looks[job]:-0} + 1))
            ((looks[job] != 4)) || due+=" $job"
        done
        [[ -n $due ]] || continue
        echo "reconfiguring slurmctld, to resume the teardown of job$due"
        announce_and_reconfigure || looks=()
    done
}

# Notes the failures of #DW lines that slurmdbd was not there for. One that it never takes is dropped after a week.
catch_up_on_accounting() {
    while sleep 10; do
        [[ ! -d /run/slurmctld/unaccounted ]] || find /run/slurmctld/unaccounted -type f \
            \( -mtime +7 -delete -o -mmin +0.5 -exec timeout 20 bash /etc/slurm/dw-account.sh {} \; \)
    done
}

until [[ -S /run/slurmctld/sack.socket ]]; do sleep 0.2; done
until existing=$(scontrol --oneliner show reservations); do sleep 1; done
while read -r name; do
    reserved[$name]=found
done < <(grep -oP '^ReservationName=\KSlurmOperatorMaint-\S+' <<<"$existing")

[[ ! -s $orders/placeholders ]] || move_off_loopback
watch_jobs &
resume_killed_teardowns &
catch_up_on_accounting &
while :; do
    reconfigure
    if [[ -s $orders/placeholders || -s $orders/windows || ${reserved[*]} ]] && known=$(list_nodes); then
        make_placeholders
        reserve_windows
    fi
    sleep 1 &
    wait $!
done
