"""Quantities, durations, capacities, host lists, ports and shell words."""

from datetime import timedelta

from hypothesis import strategies as st

from moorage.capacity.api import amounts
from moorage.flux.plan import shell
from moorage.kube.errors import InvalidSpec
from moorage.kube.model import units
from moorage.storage.api import sizes
from moorage.storage.plan import ports
from moorage.text import hostlist
from tests.faults.boundaries.fuzzing import Refusal, fuzzed, ours, spliced

QUANTITIES = spliced(*"15.+-eE", "m", "k", "Gi", "Ei", "n", most=5) | st.from_regex(
    r"[0-9]{1,4}(m|Mi|k|)", fullmatch=True
)


@fuzzed(QUANTITIES, refusal=Refusal)
def test_a_quantity_is_read_and_never_rounded_down(text):
    exact = min(ours(units.quantity, text, "is not a quantity"), 2**63)  # more than that counts as unlimited
    assert 0 <= amounts.Amounts.of({"cpu": text})["cpu"] - exact * 1000 < 1


@fuzzed(st.dictionaries(st.sampled_from(["cpu", "memory", "a.b/c", "x"]), QUANTITIES, max_size=2), refusal=InvalidSpec)
def test_what_is_requested_survives_being_written(quantities):
    wanted = amounts.requested(quantities, "requests")
    assert amounts.requested(wanted.quantities(), "requests") == wanted


@fuzzed(spliced(*"15.+-hms", "1h", "30m", "5s", "ns", "µs", most=5), refusal=Refusal)
def test_a_duration_survives_being_written(text):
    read = ours(units.duration, text, "is not a duration")
    assert abs(units.duration(f"{read.total_seconds():f}s") - read) <= timedelta(microseconds=2)


@fuzzed(st.builds(str.__add__, spliced(*"015", most=3), spliced("KB", "GiB", "TiB", most=2)), refusal=Refusal)
def test_a_capacity_fits_an_int64_and_so_does_its_footprint(text):
    size = ours(sizes.parse, text, "is not a capacity", "more than the limit")
    assert size <= sizes.footprint("xfs", size) <= sizes.LARGEST


@fuzzed(spliced(*"[[]],--n", "[0-9]", "[2-1]", "[08-11,3]", "[1-]", "[-]"), refusal=Refusal)
def test_a_host_list_is_within_its_limits_and_its_names_are_a_list_too(text):
    names = ours(hostlist.expand, text, "a list of more than", "is not a range", "a name of more than")
    assert len(names) <= hostlist.LIMIT
    assert "[" in "".join(names[:50]) or hostlist.expand(",".join(names[:50])) == names[:50]


@fuzzed(spliced(*"0159,-", most=6), refusal=Refusal)
def test_ranges_survive_being_written(text):
    numbers = ours(hostlist.numbers, text, "a list of more than", "is not a range")
    assert hostlist.numbers(hostlist.ranges(numbers)) == sorted(set(numbers))


@fuzzed(st.lists(st.integers(-1, 70000) | spliced(*"159-", most=5), max_size=3), refusal=Refusal)
def test_ports_are_real_and_listed_once(entries):
    listed = ours(ports.listed, entries, "is not a port")
    assert listed == sorted(set(listed))
    assert all(0 < port <= 65535 for port in listed)
    assert {entry for entry in entries if isinstance(entry, int)} <= set(listed)


@fuzzed(spliced(*"'\"`()a ;*\\", "$(", "${", "}", "$'"), refusal=Refusal)
def test_quoting_a_command_loses_none_of_its_letters(command):
    assert shell.with_single_quotes_kept(command).count("a") == command.count("a")
    assert ours(shell.words, command, "is never closed", "nested more than").count("a") == command.count("a")
