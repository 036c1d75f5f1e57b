"""A stand-in for the scontrol commands that keep reservations and resume a job. It acts on the stand-in slurmrestd."""

import time

_FIELDS = {"Nodes": "node_list", "Users": "users", "Accounts": "accounts"}
_TIMES = {"StartTime": "start_time", "EndTime": "end_time"}


def number(value):
    return {"set": True, "number": value}


def run(slurm, command):
    """Returns Slurm's refusal, if any."""
    _, verb, *words = command
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    if name := settings.pop("ReservationName", None):
        return _reserve(slurm.reservations, verb, name, settings)
    if verb == "requeue":
        slurm.requeue()
    elif verb == "release":
        slurm.job.pop("priority", None)
    else:
        slurm.job["priority"] = number(int(settings["Priority"]))
    return ""


def _reserve(reservations, verb, name, settings):
    if (verb == "create") == (name in reservations):
        return "Duplicate reservation name" if verb == "create" else "Requested reservation is invalid"
    if verb == "delete":
        del reservations[name]
        return ""
    reservation = reservations.setdefault(name, {"name": name})
    for key, value in settings.items():
        if key in _TIMES:
            reservation[_TIMES[key]] = number(int(time.time() if value == "now" else value.removeprefix("uts")))
        elif key == "Duration":
            reservation["end_time"] = number(reservation["start_time"]["number"] + 60 * int(value))
        elif key == "Flags":
            reservation["flags"] = value.split(",")
        else:
            reservation[_FIELDS[key]] = value
    return ""
