#!/bin/bash
# Fits slurmd to its container, and then becomes it. This is mounted as /usr/local/bin/slurmd, so that the
# entrypoint of any image runs it in place of the real one, which is further down the PATH.
#
# The operator may set these:
#   MOORAGE_HOST            The Kubernetes node. It is noted for the prolog, which gets none of these variables.
#   MOORAGE_NODE_NAME       Slurm's name for a worker on the host's network, whose host name is the host's.
#   MOORAGE_IGNORED_LIMITS  Has `cpu` or `memory` if Slurm is to hand out all of the host's.
#   MOORAGE_REAL_CORES      Slurm must find the GPUs beside real cores. It may use this many CPUs, or with 0 the pod's.
#   MOORAGE_GPUS_LISTED     gres.conf lists the GPUs, and ties them to no core.
#   MOORAGE_DETECT_GPUS     Gres is to have the GPUs' type, and their number if it has none.
#   MOORAGE_CONTAINER_BINDS Jobs may run containers. See prepare-containers.sh.
#   MOORAGE_EVICT_AT        If not empty, the worker has an end, which Slurm must be told before any job starts.
set -uo pipefail
shopt -s nullglob nocasematch
started=$EPOCHSECONDS
node=${MOORAGE_NODE_NAME:-$(hostname)} node=${node%%.*}
ignored=${MOORAGE_IGNORED_LIMITS:-}
facts=/run/moorage
driver=/proc/driver/nvidia/gpus
states_gpus='gres=([^ ]*,)?gpu([:, ]|$)'
gpu_list=$facts/gpus/devices # see list-gpus.sh
gpu_devices=(/dev/nvidia[0-9]* /dev/dri/card* /dev/dri/renderD*)

# Prints each number of a list such as 0-3,8.
expand() {
    local range
    for range in ${1//,/ }; do seq "${range%-*}" "${range#*-}"; done
}

# Prints the container's CPU limit in whole CPUs, and fails if it has none.
cpu_limit() {
    local quota period top=/sys/fs/cgroup
    read -r quota period < <(cat "$top$(sed -n 's/^0:://p' /proc/self/cgroup)/cpu.max" ||
        paste "$top"/cpu/cpu.cfs_{quota,period}_us) && [[ $quota == [1-9]* ]] &&
        echo $((quota > period ? quota / period : 1))
} 2>/dev/null

# Prints how many CPUs the container has, or $1 if that is a lower number above 0.
count_cpus() {
    local cpus=${1:-0}
    ((cpus > 0)) || [[ $ignored == *cpu* ]] || cpus=$(cpu_limit)
    echo $((cpus > 0 && cpus < ${#allowed[@]} ? cpus : ${#allowed[@]}))
}

# States the memory if the NodeSet does not know it: that of a LimitRange, or what Kubernetes leaves of the host.
state_memory() {
    local memory reserve
    [[ $ignored != *memory* ]] || return 0
    if [[ ! $attributes =~ RealMemory=|MemSpecLimit= ]] && memory=$(<"$facts/pod/memory") && ((memory > 128)); then
        reserve=$((memory / 16 < 64 ? 64 : memory / 16 > 1024 ? 1024 : memory / 16))
        attributes+=" RealMemory=$((memory - reserve))"
    fi
}

# Takes a lock for each CPU of a list such as 0,48, or for none. The other workers of the host see these locks.
lock_cpus() {
    local cpu lock held=()
    [[ -d $facts/cpus ]] || return 0
    for cpu in ${1//,/ }; do
        exec {lock}>"$facts/cpus/$cpu" && held+=("$lock")
        flock --nonblock "$lock" && continue
        for lock in "${held[@]}"; do exec {lock}>&-; done
        return 1
    done
}

# usage: choose COUNT LIST...
# Fills `chosen` with that many of the lists of CPUs, preferring those that no other worker has.
choose() {
    local count=$1 candidates=("${@:2}") first=0 each taken=()
    # Where there are no locks, the number of its first GPU, or else its own, keeps a worker from the others.
    if [[ ! -d $facts/cpus && ${gpus[0]:-} =~ nvidia([0-9]+) ]]; then
        first=$((BASH_REMATCH[1] * count / ${#gpus[@]} % ${#candidates[@]}))
    elif [[ $node =~ ([0-9]{1,9})$ ]]; then
        first=$((10#${BASH_REMATCH[1]} * count % ${#candidates[@]}))
    fi
    [[ ! -d $facts/cpus ]] || chmod 700 "$facts/cpus"
    for each in "${candidates[@]:first}" "${candidates[@]:0:first}"; do
        ((${#chosen[@]} < count)) || break
        if lock_cpus "$each"; then chosen+=("$each"); else taken+=("$each"); fi
    done
    [[ ! -d $facts/cpus ]] || { sleep infinity & } # holds the locks, since slurmd closes what it inherits
    chosen+=("${taken[@]:0:count-${#chosen[@]}}") # the limits on this host add up to more than it has
    echo "this worker's CPUs are ${chosen[*]}"
}

# Slurm binds the jobs of a node with N CPUs to the first N that hwloc reports, so hwloc is made to report ours first.
# Slurm ignores a CPU whose number is not below the count of all, hence the padding.
put_cpus_first() {
    local chosen=() last indexes
    choose "$1" "${allowed[@]}"
    mapfile -t chosen < <(printf '%s\n' "${chosen[@]}" | sort --numeric-sort)
    last=${chosen[-1]}
    indexes=$({ printf '%s\n' "${chosen[@]}" && seq $((last + 1)) $((2 * last + 1 - ${#chosen[@]})); } | paste -sd,)
    export HWLOC_SYNTHETIC="package:1 core:$((last + 1)) pu:1(indexes=$indexes)"
}

# Shows Slurm the real machine, with all but $1 CPUs set aside. Slurm takes only whole cores, and numbers their threads
# by socket and core.
set_other_cores_aside() {
    local -A on_core
    local chosen=() cores=() usable=() aside=() socket core cpu threads index
    while IFS=, read -r socket core cpu; do
        [[ -v on_core[$socket.$core] ]] || cores+=("$socket.$core")
        on_core[$socket.$core]+=${on_core[$socket.$core]:+,}$cpu
    done < <(lscpu --parse=SOCKET,CORE,CPU | grep -v '^#' | sort --field-separator=, --key=1,1n --key=2,2n)
    for core in "${cores[@]}"; do
        [[ " ${allowed[*]} " != *" ${on_core[$core]%%,*} "* ]] || usable+=("${on_core[$core]}")
    done
    threads=$(expand "${usable[0]}" | wc --lines)
    choose $(($1 > threads ? $1 / threads : 1)) "${usable[@]}"
    for index in "${!cores[@]}"; do
        [[ " ${chosen[*]} " == *" ${on_core[${cores[index]}]} "* ]] ||
            aside+=("$(seq --separator=, $((index * threads)) $(((index + 1) * threads - 1)))")
    done
    ((${#aside[@]} == 0)) || attributes+=" CpuSpecList=$(IFS=, && echo "${aside[*]}")"
    split_sockets ${#cores[@]} "$threads" "$(printf '%s\n' "${cores[@]%.*}" | uniq | wc --lines)"
}

# usage: split_sockets CORES THREADS_PER_CORE SOCKETS
# Slurm refuses a GPU that is near only a part of a socket, as on many of AMD's machines. Each part is shown as a socket.
split_sockets() {
    local found=("$driver"/*) near
    ((${#found[@]})) || return 0
    near=$(($(expand "$(cat "/sys/bus/pci/drivers/nvidia/${found[0]##*/}/local_cpulist")" | wc --lines) / $2))
    ((near > 0 && near < $1 / $3 && $1 / $3 % near == 0)) || return 0
    attributes+=" Boards=1 SocketsPerBoard=$(($1 / near)) CoresPerSocket=$near ThreadsPerCore=$2"
}

# Keeps Slurm to the container's CPUs, unless the user has described them.
place_cpus() {
    local cpus layout='procs|boards|sockets|socketsperboard|corespersocket|threadspercore|corespeccount|cpuspeclist'
    [[ ! " $attributes" =~ \ ($layout)= ]] || return 0
    if [[ " $attributes" =~ \ cpus=([0-9]+) ]]; then
        cpus=$((10#${BASH_REMATCH[1]}))
    elif [[ -v MOORAGE_REAL_CORES ]]; then
        set_other_cores_aside "$(count_cpus "$MOORAGE_REAL_CORES")"
        return
    else
        cpus=$(count_cpus)
        ((cpus < $(getconf _NPROCESSORS_ONLN))) || return 0
        attributes+=" Cpus=$cpus"
    fi
    attributes+=" CoresPerSocket=$cpus" # or Slurm would take each CPU for a socket
    [[ $attributes =~ $states_gpus && ! -v MOORAGE_GPUS_LISTED ]] || put_cpus_first "$cpus"
}

is_ours() {
    [[ ! -e $gpu_list ]] || grep --quiet --line-regexp --fixed-strings "$1" "$gpu_list"
}

deny() {
    mount --bind --options nodev "$1" "$1" && return
    echo "jobs cannot be kept from $1, which is not this pod's" >&2
    exit 1
}

# A privileged container has every GPU of its host. An unprivileged one has listed those that are the pod's.
hide_other_gpus() {
    local device gpu
    [[ -s $gpu_list || (-e $gpu_list && $attributes =~ $states_gpus) ]] || return 0
    for device in "${gpu_devices[@]}"; do
        is_ours "$device" && continue
        # On a volume, such as the host's /dev/dri, the file is not the container's to remove.
        if [[ $(findmnt --noheadings --raw --output TARGET,FSTYPE --target "$device" | tail -n 1) == '/dev tmpfs' ]]; then
            rm --force "$device"
        else
            deny "$device"
        fi
    done
    # AutoDetect=nvidia reads the driver's own list.
    for gpu in "$driver"/*; do
        mkdir -p "$facts/driver"
        is_ours "/dev/nvidia$(sed -n 's/^Device Minor:\s*//p' "$gpu/information")" || continue
        mkdir -p "$facts/driver/${gpu##*/}" && mount --bind "$gpu" "$facts/driver/${gpu##*/}"
    done
    [[ ! -d $facts/driver ]] || mount --rbind "$facts/driver" "$driver"
}

# Fills `gpus` with the devices, and gives them names that are the same on every host, for an autoscaled worker.
link_gpus() {
    local index device devices=(/dev/nvidia[0-9]*)
    ((${#devices[@]})) || devices=(/dev/dri/renderD*)
    mapfile -t gpus < <(for device in "${devices[@]}"; do
        ! is_ours "$device" || echo "$device"
    done | sort --version-sort)
    for index in "${!gpus[@]}"; do ln --symbolic --force "${gpus[index]}" "/dev/gpu$index"; done
}

# Prints the GPUs as Slurm itself detects them, such as gpu:tesla_t4:2.
detected_gpus() {
    "$real" -C | grep --only-matching --perl-regexp ' Gres=\K\S+'
}

add_gres() {
    if [[ " $attributes" =~ \ (gres=) ]]; then
        attributes=${attributes/"${BASH_REMATCH[1]}"/${BASH_REMATCH[1]}$1,}
    else
        attributes+=" Gres=$1"
    fi
}

# Slurm strips the GPUs' type if Gres has none. The number stays that of the limit, so that a missing GPU is noticed.
state_gpus() {
    local found stated count
    [[ -v MOORAGE_DETECT_GPUS ]] && found=$(detected_gpus) || return 0
    if [[ ! $attributes =~ $states_gpus ]]; then # the pod has resource claims, which need not be for GPUs
        ((${#gpus[@]})) || return 0
        add_gres "gpu:${#gpus[@]}"
    fi
    [[ $attributes =~ [=,](gpu(:[^:,\ ]+)?:([0-9]+)) ]] || return 0
    stated=${BASH_REMATCH[1]} count=${BASH_REMATCH[3]}
    if [[ $found != *,* ]]; then
        found=${found%:*}:$count
    elif (($(sed -E 's/[^,]*://g; s/,/+/g' <<<"$found") != count)); then
        found=gpu:$count
    fi
    attributes=${attributes/"$stated"/"$found"}
}

# Slurm checks a stated type only against GPUs that it detects itself, and takes listed ones on trust.
check_gpu_type() {
    local found stated
    [[ -v MOORAGE_GPUS_LISTED && $attributes =~ [=,]gpu:([^:,\ ]+):[0-9] ]] || return 0
    stated=${BASH_REMATCH[1]} found=$(detected_gpus)
    [[ $found == gpu:*:* && $found != gpu:*"$stated"* ]] || return 0
    echo "Gres has the GPU type $stated, which is no part of what this worker has ($found): correct extraConf" >&2
    exit 1
}

# From 26.05 on, slurmd would take every GPU of its host, though Kubernetes gives those to other pods.
state_no_gpus() {
    local found=("$driver"/* /dev/nvidia[0-9]* /dev/dri/renderD*)
    [[ ${#found[@]} -eq 0 || $attributes =~ $states_gpus ]] || add_gres gpu:0
}

# Slurm keeps jobs only from GPUs that it hands out, and a privileged container has all of its host's. The files stay,
# since gres.conf may name them.
deny_hosts_gpus() {
    local device
    [[ -d $facts/cpus ]] || return 0 # only a privileged worker has that directory
    [[ ! -s $gpu_list && "$attributes " =~ [=,]gpu(:[^:,\ ]+)?:0[,\ ] ]] || return 0
    for device in "${gpu_devices[@]}"; do
        [[ ! -e $device ]] || deny "$device"
    done
}

# A job must not start before Slurm knows where the worker is. The operator says so once the pod has a host.
state_topology() {
    local file=$facts/pod/topology
    [[ -e $file ]] || return 0
    [[ -s $file ]] || echo "waiting for the operator to say where this worker is in Slurm's topology"
    until [[ -s $file ]]; do sleep 0.2; done
    case $(<"$file") in
    none) ;;
    drained) drain_reason='it is not in the topology yet' ;;
    *) attributes+=" Topology=$(<"$file")" ;;
    esac
}

# Slurm takes this only for a node that it has no record of. The operator has drained any other.
state_drain() {
    [[ -z ${MOORAGE_EVICT_AT:-} ]] || drain_reason='its end is not reserved yet'
    [[ -z $drain_reason ]] || attributes+=" State=DRAIN Reason=\"slurm-operator: $drain_reason\""
}

# Prints the worker's CPUs, MiB and GPUs, for the operator.
describe() {
    local memory
    memory=$(cat "$facts/pod/memory") || memory=$(awk '/^MemTotal:/ { print int($2 / 1024) }' /proc/meminfo)
    echo "$(count_cpus) $memory $(detected_gpus)"
}

# With cgroup v2 the kernel kills a full container whole, and without cgroups of its own Slurm measures only once a
# second. So a process that has outgrown its job's limit, which Slurm notes as its RLIMIT_RSS, is paused until it has.
pause_hogs() {
    local group idle used seen=0 page process stat fields resident shared
    group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup) page=$(getconf PAGESIZE)
    [[ $(cat "$group/memory.oom.group") == 1 ]] || return 0
    exec {idle}<> <(:)
    while read -rt 0.05 -u "$idle" || read -r _ used <"$group/memory.stat"; do # its first line has no file's pages
        ((used > seen)) || seen=$used
        ((used > seen + (16 << 20))) || continue
        seen=$used
        for process in /proc/[0-9]*; do
            read -r stat <"$process/stat" || continue
            read -r _ resident shared _ <"$process/statm" || continue
            read -ra fields <<<"${stat##*) }"
            ((${#fields[22]} < 19 && (resident - shared) * page > fields[22])) || continue
            grep -qiE '^[^#]*OverMemoryKill' /run/slurm/conf/slurm.conf || continue
            kill -STOP "${process#/proc/}"
            { sleep 5 && kill -CONT "${process#/proc/}"; } &
        done
    done
} 2>/dev/null

# Kubernetes marks a burstable container as the first to be killed when memory runs out, and Slurm lifts that mark
# from its tasks alone. The kernel would then kill the daemons and spare the job that took the memory.
protect_daemons() {
    local process own
    own=$(</proc/self/cgroup)
    for process in /proc/[0-9]*; do
        [[ $(cat "$process/cgroup") == "$own" && $(cat "$process/oom_score_adj") -ge 0 ]] || continue
        echo -997 >"$process/oom_score_adj" || echo 0 >"$process/oom_score_adj"
    done
} 2>/dev/null

# Without SYS_PTRACE, root can open a task's /proc/PID/io and not read it. Slurm then drops the whole sample, and
# measures no memory. It does take the sample if the file cannot be opened at all, so give up the right to that.
let_slurm_measure() {
    local capabilities
    capabilities=0x$(sed -n 's/^CapEff:\s*//p' /proc/self/status)
    ((capabilities >> 19 & 1)) || ! setpriv --bounding-set=-dac_override true || {
        chown root /run/slurm
        export PMIX_MCA_gds=hash # the default store is a file in a directory of the job's user
        clear_up_after_pmix &
        launcher=(setpriv '--bounding-set=-dac_override,-dac_read_search' '--inh-caps=-dac_override,-dac_read_search')
    }
}

# For `sbatch --export`, slurmd reads the user's environment in new namespaces, and exits if it may not make them. It does
# without them only if a file in /proc/sys/user says so. A pod cannot change that file, so slurmd gets a copy of its
# library with another path, of the same length.
do_without_namespaces() {
    local library directory=/run/slurmd/ns
    ! unshare --pid --mount --fork true 2>/dev/null || return 0
    library=$(ldd "$real" 2>/dev/null | awk '$1 ~ /^libslurmfull/ { print $3 }')
    [[ -f $library ]] && mkdir -p $directory && echo 0 >$directory/max_pid_namespaces || return 0
    LC_ALL=C sed "s|/proc/sys/user/max_pid_|$directory/max_pid_|" "$library" >$directory/libslurmfull.so &&
        launcher+=(env "LD_PRELOAD=$directory/libslurmfull.so")
}

# slurmstepd cannot then remove the two directories that it has made for an MPI step. A running step has a socket.
clear_up_after_pmix() {
    local directory step spool=/var/spool/slurmd
    while sleep 60; do
        for directory in "$spool"/pmix.*.*; do
            step=${directory##*/pmix.}
            compgen -G "$spool/*_$step" >/dev/null || rm -rf -- "$directory" /tmp/spmix_appdir_*_"$step"
        done
    done
}

# No process outlives its container, but Slurm notices only some of the jobs that have lost theirs.
end_lost_jobs() {
    local jobs job state host since again
    until jobs=$(SLURM_TIME_FORMAT=%s squeue --all --noheader --nodelist="$node" --format='%A %T %B %S' 2>/dev/null); do
        sleep 2
    done
    sleep 5 # for a launch that slurmctld is trying again
    while read -r job state host since; do
        [[ $state =~ ^(RUNNING|SUSPENDED)$ && $host == "$node" && $since -le $started ]] || continue
        [[ $(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --format='%T %S') == "$state $since" ]] || continue
        ! scontrol listpids "$job" "$node" &>/dev/null || continue
        echo "job $job lost its processes when this worker restarted"
        scontrol update JobId="$job" AdminComment="lost its processes when $node restarted"
        # It may be what fills the worker. Slurm too holds a job that it has had to requeue five times.
        (($(squeue --noheader --jobs="$job" --Format=RestartCnt) < 5)) && again=requeue || again=requeuehold
        scontrol "$again" "$job" || scancel "$job"
    done <<<"$jobs"
}

# The container `logfile` may start after this one, and stays for as long as the pipe is held open here.
hold_log_open() {
    local log=/var/log/slurm/slurmd.log
    mkfifo --mode=666 "$log"
    [[ ! -p $log ]] || { sleep infinity <>"$log" & }
} 2>/dev/null

main() {
    local real index launcher=() allowed gpus=() attributes drain_reason='' arguments=("$@")
    real=$(type -aP slurmd | grep --invert-match --max-count=1 --line-regexp --fixed-strings "$0")
    mapfile -t allowed < <(expand "$(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)")
    [[ ${1:-} != --describe ]] || { describe && return; }
    for index in "${!arguments[@]}"; do
        [[ ${arguments[index]} == --conf ]] || continue
        attributes=${arguments[index + 1]}
        protect_daemons
        hold_log_open
        end_lost_jobs &
        pause_hogs &
        hide_other_gpus
        link_gpus
        state_gpus
        check_gpu_type
        place_cpus
        state_no_gpus
        deny_hosts_gpus
        state_memory
        state_topology
        state_drain
        let_slurm_measure
        do_without_namespaces
        [[ ! -v MOORAGE_HOST ]] || echo "$MOORAGE_HOST" >"$facts/host"
        [[ ! -v MOORAGE_CONTAINER_BINDS ]] || "$facts/bin/prepare-containers"
        arguments[index + 1]=$attributes
        [[ ! -v MOORAGE_NODE_NAME ]] || arguments+=(-N "$node")
        break
    done
    exec "${launcher[@]}" "${real:?this image has no slurmd on its PATH}" "${arguments[@]}"
}

main "$@"
