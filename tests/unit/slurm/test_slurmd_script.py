"""What the start script of slurmd makes of hardware that this machine lacks. It runs in namespaces of its own."""

import os
import subprocess
import sys

import pytest

from moorage.slurm import scripts
from moorage.slurm.api.reasons import DrainReason

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can mount over /dev and /proc/driver")
CPUS = sorted(os.sched_getaffinity(0))
SETUP = """
mount -t tmpfs run /run; mkdir -p /run/slurm /run/moorage/{pod,cpus,gpus}; echo 4096 >/run/moorage/pod/memory
touch /run/null; mount --bind /dev/null /run/null
mount -t tmpfs dev /dev; touch /dev/null; mount --bind /run/null /dev/null; ln -s /proc/self/fd /dev/fd
mount -t tmpfs cgroups /sys/fs/cgroup
"""


@pytest.fixture
def run(tmp_path):
    """Runs commands where `slurmd` is the script, and the real one prints what it was given."""
    real = '#!/bin/sh\n[ "$1" != -C ] || set -- "-C${DETECTED:+ Gres=$DETECTED }"\necho "$*|$HWLOC_SYNTHETIC"'
    programs = {"first/slurmd": scripts.text("slurmd.sh"), "second/slurmd": real}
    for name, text in programs.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
        (tmp_path / name).chmod(0o755)

    def run(commands):
        apart = ["unshare", "--mount", "--uts", "--pid", "--fork", "--mount-proc"]
        env = {"PATH": f"{tmp_path}/first:{tmp_path}/second:{os.environ['PATH']}"}
        script = f"{SETUP}hostname w-0\n{commands}"
        output = subprocess.run([*apart, "bash", "-ec", script], env=env, stdout=subprocess.PIPE, text=True, check=True)
        return [line for line in output.stdout.splitlines() if not line.startswith("this worker")]

    return run


def test_other_calls_pass_through(run):
    assert run("slurmd -C") == ["-C|"]


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_workers_of_one_number_get_different_cpus_until_the_host_has_no_more(run):
    start = f"taskset --cpu-list {CPUS[0]},{CPUS[1]} slurmd -Z --conf 'Cpus=1 Realmemory=9'\n"

    firsts = [int(line.partition("indexes=")[2].strip(")").split(",")[0]) for line in run(start * 3)]

    assert firsts == [CPUS[0], CPUS[1], CPUS[0]]


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_a_container_that_the_nodeset_does_not_size_is_sized_by_what_it_has(run):
    cpu = CPUS[1]

    (line,) = run(f"taskset --cpu-list {cpu} slurmd -Z --conf Features=w")

    indexes = ",".join(map(str, range(cpu, 2 * cpu + 1)))
    words = "Features=w Cpus=1 CoresPerSocket=1 RealMemory=3840"
    assert line == f"-Z --conf {words}|package:1 core:{cpu + 1} pu:1(indexes={indexes})"


def test_a_number_of_cpus_is_one_socket(run):
    assert run("slurmd -Z --conf 'Cpus=8 Realmemory=9'")[0].startswith(
        "-Z --conf Cpus=8 Realmemory=9 CoresPerSocket=8|"
    )


def test_limits_that_are_ignored_are_not_found_in_the_container_either(run):
    limit = "mkdir /sys/fs/cgroup/cpu; for each in quota period; do echo 9 >/sys/fs/cgroup/cpu/cpu.cfs_${each}_us; done"

    (line,) = run(f"{limit}; MOORAGE_IGNORED_LIMITS='cpu memory' slurmd -Z --conf Features=w")

    assert "RealMemory" not in line
    assert len(CPUS) == 1 or "Cpus=1 " not in line


def test_a_worker_on_the_hosts_network_has_the_name_by_which_the_operator_knows_it(run):
    words = "-Z --conf Sockets=1,Realmemory=9 -N theirs"

    assert run(f"MOORAGE_NODE_NAME=ip-1.example.org slurmd {words}") == [f"{words} -N ip-1|"]


@pytest.mark.parametrize(
    ("place", "added"),
    [
        ("tree:s2", " Topology=tree:s2"),
        ("none", ""),
        ("drained", f' State=DRAIN Reason="{DrainReason.NOT_PLACED.in_slurm}"'),
    ],
)
def test_slurmd_starts_only_once_it_has_its_place(run, place, added):
    lines = run(f"""
        touch /run/moorage/pod/topology /run/log
        slurmd -Z --conf 'Sockets=1 Realmemory=9' >/run/log &
        until [ -s /run/log ]; do sleep 0.05; done
        echo {place} >/run/moorage/pod/topology; wait $!; tail -n 1 /run/log
    """)

    assert lines == [f"-Z --conf Sockets=1 Realmemory=9{added}|"]


@pytest.mark.parametrize(
    ("stated", "detected", "devices", "gres"),
    [
        ("Gres=nic:1,gpu:2", "gpu:t4:2", 2, "Gres=nic:1,gpu:t4:2"),
        ("Gres=gpu:2", "gpu:t4:1", 1, "Gres=gpu:t4:2"),
        ("Gres=gpu:2", "", 0, "Gres=gpu:2"),
        ("Gres=gpu:l4:1", "gpu:t4:4", 1, "Gres=gpu:t4:1"),
        ("Gres=gpu:2", "gpu:t4:1,gpu:l4:1", 2, "Gres=gpu:t4:1,gpu:l4:1"),
        ("Gres=gpu:1", "gpu:t4:1,gpu:l4:1", 1, "Gres=gpu:1"),
        ("Gres=nic:1", "gpu:t4:4", 2, "Gres=gpu:t4:2,nic:1"),
        ("Gres=nic:1", "gpu:t4:4", 0, "Gres=nic:1"),
    ],
)
def test_gres_gets_the_type_that_slurm_detects(run, stated, detected, devices, gres):
    made = "".join(f"touch /dev/nvidia{minor}; " for minor in range(devices))

    lines = run(f"{made}MOORAGE_DETECT_GPUS=1 DETECTED={detected} slurmd --conf '{stated} Realmemory=9 Sockets=1'")

    assert lines == [f"--conf {gres} Realmemory=9 Sockets=1|"]


@pytest.mark.parametrize(
    ("stated", "detected", "starts"),
    [("H100", "gpu:nvidia_h100:1", True), ("a100", "gpu:h100:1", False), ("a100", "", True)],
)
def test_a_worker_with_listed_gpus_does_not_pass_them_off_as_another_model(run, stated, detected, starts):
    slurmd = f"slurmd --conf 'Gres=gpu:{stated}:1 Realmemory=9 Sockets=1'"

    (line,) = run(f"touch /dev/nvidia0; MOORAGE_GPUS_LISTED=1 DETECTED={detected} {slurmd} 2>&1 || true")

    assert line.startswith("--conf" if starts else "Gres has the GPU type a100")


def test_a_worker_that_was_given_no_gpu_says_so_on_a_host_that_has_some(run):
    lines = run("touch /dev/nvidia0; slurmd --conf 'Realmemory=9 Sockets=1'")

    assert lines == ["--conf Realmemory=9 Sockets=1 Gres=gpu:0|"]


@pytest.mark.parametrize(
    ("gres", "pod", "opens"),
    [
        ("", "", False),
        ("Gres=nic:1,gpu:0", "", False),
        ("Gres=gpudirect:1", "", False),
        ("Gres=gpu:t4:0", "", False),
        ("Gres=gpu:1", "", True),
        ("Gres=nic:1,gpu:t4:10", "", True),
        pytest.param("", "rmdir /run/moorage/cpus", True, id="unprivileged"),
        pytest.param("", "touch /run/moorage/gpus/devices", False, id="claims something else"),
        pytest.param("", scripts.text("list-gpus.sh"), True, id="claims them"),
    ],
)
def test_a_worker_without_gpus_cannot_open_those_that_it_has_only_by_its_privileges(run, gres, pod, opens):
    lines = run(f"""
        mkdir /dev/dri; mknod /dev/nvidia0 c 1 5; mknod /dev/dri/renderD128 c 1 5
        {pod}
        slurmd --conf 'Realmemory=9 Sockets=1 {gres}' >/dev/null
        for each in /dev/nvidia0 /dev/dri/renderD128; do head -c0 $each 2>/dev/null && echo True || echo False; done
    """)

    assert lines == [str(opens)] * 2


@pytest.mark.parametrize("given", [["/dev/dri/renderD129"], []], ids=["one", "none"])
@pytest.mark.parametrize("mount", ["", "mount --bind /run/host /dev/dri"], ids=["its own files", "the host's"])
def test_a_worker_has_only_the_gpus_that_it_was_given_and_the_host_keeps_its_files(run, given, mount):
    lines = run(f"""
        mkdir /run/host; for minor in 128 129; do mknod /run/host/renderD$minor c 1 5; done; cp -a /run/host /dev/dri
        {mount}
        printf %s {"".join(given)} >/run/moorage/gpus/devices
        slurmd --conf 'Realmemory=9 Sockets=1 Gres=gpu:1' >/dev/null
        for each in /dev/dri/*; do ! head -c0 $each 2>/dev/null || echo $each; done
        readlink /dev/gpu* || true
        echo /run/host/*
    """)

    assert lines == [*given, *given, "/run/host/renderD128 /run/host/renderD129"]


def test_a_worker_does_not_start_with_a_gpu_that_it_cannot_be_kept_from(run):
    no_mount = "mkdir /run/bin; ln -s /bin/false /run/bin/mount; PATH=/run/bin:$PATH"

    lines = run(f"touch /dev/nvidia0; {no_mount}; slurmd --conf 'Realmemory=9 Sockets=1' 2>&1 || echo refused")

    assert lines == ["jobs cannot be kept from /dev/nvidia0, which is not this pod's", "refused"]


def test_a_worker_describes_itself(run):
    assert run(f"DETECTED=gpu:t4:2 taskset --cpu-list {CPUS[0]} slurmd --describe") == ["1 4096 gpu:t4:2"]


@pytest.mark.skipif(CPUS[:2] != [0, 1], reason="needs the first two CPUs")
@pytest.mark.parametrize(
    ("near", "layout"), [("0-3", ""), ("2-3", " Boards=1 SocketsPerBoard=4 CoresPerSocket=2 ThreadsPerCore=1")]
)
def test_the_part_of_a_socket_that_a_gpu_is_near_is_shown_as_a_socket(run, near, layout):
    (line,) = run(f"""
        lscpu() {{ for cpu in {{0..7}}; do echo $((cpu / 4)),$cpu,$cpu; done; }}; export -f lscpu
        mount -t tmpfs driver /proc/driver; mount -t tmpfs pci /sys/bus
        mkdir -p /proc/driver/nvidia/gpus/0000:01 /sys/bus/pci/drivers/nvidia/0000:01
        echo {near} >/sys/bus/pci/drivers/nvidia/0000:01/local_cpulist
        MOORAGE_REAL_CORES=0 taskset --cpu-list 0,1 slurmd --conf 'Gres=gpu:1 Realmemory=9'
    """)

    assert line == f"--conf Gres=gpu:1 Realmemory=9 CpuSpecList=2,3,4,5,6,7{layout}|"


@pytest.mark.skipif(CPUS[:2] != [0, 1], reason="needs the first two CPUs")
def test_workers_with_gpus_get_different_whole_cores_of_a_hyperthreaded_host(run, tmp_path):
    lscpu = tmp_path / "first/lscpu"
    lscpu.write_text("#!/bin/sh\nprintf '%s\\n' '# Socket,Core,CPU' 0,0,0 1,1,1 0,2,2 0,0,3 1,1,4 0,2,5")
    lscpu.chmod(0o755)
    start = "MOORAGE_REAL_CORES=2 taskset --cpu-list 0,1 slurmd -Z --conf 'Gres=gpu:1 Realmemory=9'\n"

    set_aside = [line.partition("CpuSpecList=")[2] for line in run(start * 2)]

    assert set_aside == ["2,3,4,5|", "0,1,2,3|"]


@pytest.mark.skipif(CPUS[:2] != [0, 1], reason="needs the first two CPUs")
def test_without_locks_workers_take_their_cores_by_their_gpus(run):
    start = "MOORAGE_REAL_CORES=1 taskset --cpu-list 0,1 slurmd -Z --conf 'Gres=gpu:1 Realmemory=9'"

    lines = run(f"""
        lscpu() {{ printf '%s\\n' 0,0,0 0,1,1; }}; export -f lscpu; rmdir /run/moorage/cpus
        for minor in 0 1; do touch /dev/nvidia$minor; {start}; rm /dev/nvidia$minor; done
    """)

    assert [line.partition("CpuSpecList=")[2] for line in lines] == ["1|", "0|"]


def test_a_layout_that_the_user_states_is_left_alone(run):
    words = "Cpus=4 Realmemory=9 Threadspercore=2"

    assert run(f"slurmd -Z --conf '{words}'") == [f"-Z --conf {words}|"]


def test_a_privileged_worker_is_left_with_the_gpus_that_its_pod_was_given(run):
    lines = run(f"""
        mkdir /dev/dri; touch /dev/nvidia{{2,3,ctl}} /dev/dri/renderD130
        ({scripts.text("list-gpus.sh")})
        touch /dev/nvidia{{0,1}} /dev/dri/renderD128
        mount -t tmpfs driver /proc/driver
        for minor in 0 1 2 3; do
            mkdir -p /proc/driver/nvidia/gpus/0000:0$minor:00.0
            printf 'Device Minor: \\t %s\\n' $minor >/proc/driver/nvidia/gpus/0000:0$minor:00.0/information
        done
        slurmd -Z --conf Gres=gpu:2 >/dev/null
        echo /dev/nvidia* /dev/dri/*; cd /proc/driver/nvidia/gpus; echo */information
    """)

    assert lines == [
        "/dev/nvidia2 /dev/nvidia3 /dev/nvidiactl /dev/dri/renderD130",
        "0000:02:00.0/information 0000:03:00.0/information",
    ]


@pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")
def test_autoscaled_workers_with_listed_gpus_get_different_cpus_and_the_same_names_for_their_gpus(run):
    start = f"MOORAGE_GPUS_LISTED=1 taskset --cpu-list {CPUS[0]},{CPUS[1]} slurmd -Z --conf 'Cpus=1 Gres=gpu:2'\n"

    *started, links = run(f"touch /dev/nvidia{{2,10,ctl}}\n{start * 2} echo $(readlink /dev/gpu0 /dev/gpu1)")

    assert [line.partition("indexes=")[2].strip(")").split(",")[0] for line in started] == list(map(str, CPUS[:2]))
    assert links == "/dev/nvidia2 /dev/nvidia10"


def test_where_a_full_container_is_killed_whole_a_process_over_its_limit_is_paused_for_slurm_to_see(run):
    hog = "import sys, time; held = bytearray(1) * (40 << 20); open(sys.argv[1], 'w'); time.sleep(60)"
    states = run(f"""
        group=/sys/fs/cgroup$(sed -n 's/^0:://p' /proc/self/cgroup); mkdir -p $group /run/slurm/conf
        echo 1 >$group/memory.oom.group; echo JobAcctGatherParams=OverMemoryKill >/run/slurm/conf/slurm.conf
        for limit in 20000 90000; do
            (ulimit -m $limit; exec {sys.executable} -c "{hog}" /run/$limit) &
            tasks+=($!)
            until [ -e /run/$limit ]; do sleep 0.02; done
        done
        echo anon 90000000 >$group/memory.stat
        slurmd -Z --conf Cpus=1 >/dev/null
        for _ in {{1..200}}; do ! grep -q '^State:.T' /proc/$tasks/status || break; sleep 0.05; done
        for task in ${{tasks[@]}}; do grep -c '^State:.T' /proc/$task/status || true; done
    """)

    assert states == ["1", "0"]
