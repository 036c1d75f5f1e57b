"""Hand-overs on a full node, with rivals waiting, and the operator killed after each of its writes in turn."""

import random
from collections import Counter

import pytest

from tests.support.killable_leader import in_the_operators_place, restart
from tests.support.yard import on, soon

NODE = "node1"
WRITES = 7
"""Book, report, close, delete the placeholder, let in, queue a backstop, open. A remainder to hold adds one."""
RIVALS = ("rival-1", "rival-2", "rival-3")
ENDINGS = ("exits", "is deleted", "is deleted by force")


async def queue_rivals(yard, priority):
    for name in RIVALS:
        await yard.start(name, 1, **on(NODE), **priority["rival"])
    for name in RIVALS:
        await yard.is_unschedulable(name)


async def bound_rivals(yard):
    return [name for name in RIVALS if (await yard.pod(name)).spec.node_name]


async def hand_over(yard, mortal, name, share, writes, **spec):
    async def has_arrived():
        pod = await yard.pod(name)
        assert not pod.finished, pod.status.message
        return pod.status.phase == "Running" and not await yard.closed()

    mortal.doom(writes)
    await yard.start(name, share, claims="r", **spec)
    await soon(lambda: mortal.dead)
    await restart(mortal, yard.client)
    assert mortal.spare()
    await soon(has_arrived)


async def hand_back(box, yard, name, ending):
    if ending == "exits":
        box.kubectl("exec", "-n", yard.namespace, name, "--", "killall", "busybox", check=False)
        await yard.pod_that(name, lambda pod: pod.finished)
    await yard.delete(name, grace=0 if ending == "is deleted by force" else None)
    await yard.is_gone(name)


@pytest.mark.parametrize("rounds", [WRITES, pytest.param(200, marks=pytest.mark.timeout(5400))])
@pytest.mark.campaign
async def test_no_rival_gets_reserved_room_and_no_loss_is_silent(box, yard, priority, tmp_path, rounds):
    await yard.reserve("r", 3, **on(NODE))
    await yard.shows("r", "Active")
    await yard.start("bystander", 1, **on(NODE))
    bystander = await yard.runs("bystander")
    await queue_rivals(yard, priority)
    chance, ended, kept, losses = random.Random(6), Counter(), Counter(), 0

    async with in_the_operators_place(box, yard.client, tmp_path) as mortal:
        for number in range(rounds):
            name, writes, ending = f"claimant-{number}", number % WRITES + 1, chance.choice(ENDINGS)
            share = chance.randint(1, 3)

            await hand_over(yard, mortal, name, share, writes, **priority["claimant"])

            await yard.settles(held={NODE: 3 - share} if share < 3 else {})
            assert not await bound_rivals(yard)
            assert (await yard.pod("bystander")).metadata == bystander.metadata

            await hand_back(box, yard, name, ending)

            status = (await yard.settles())["r"].status
            ended[ending] += 1
            if await bound_rivals(yard):
                assert (status.phase, status.moorage.loss.count > losses) == ("failed", True)
                losses = status.moorage.loss.count
                for rival in RIVALS:
                    await yard.delete(rival)
                for rival in RIVALS:
                    await yard.is_gone(rival)
                await yard.settles(held={NODE: 3})
                await queue_rivals(yard, priority)
            else:
                kept[ending] += 1
            await yard.shows("r", "Active")

    print(
        *(f"the claimant {each}: {kept[each]} of {ended[each]} hand-backs kept the room" for each in ENDINGS), sep="\n"
    )
    assert "Traceback" not in mortal.log.read_text()
