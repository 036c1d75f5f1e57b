"""What processes have used, as the kernel counts it."""

import os
from pathlib import Path


def cpu_seconds(*pids):
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf("SC_CLK_TCK")


def peak_mb(*pids):
    return _megabytes("VmHWM", pids)


def resident_mb(*pids):
    return _megabytes("VmRSS", pids)


def _megabytes(counter, pids):
    lines = (line for pid in pids for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(counter)) * 1024 / 1e6
