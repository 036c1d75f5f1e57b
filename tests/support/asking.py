"""`moorage why`, asked until it names the cause that a test has staged."""

from moorage.cli.why import text
from moorage.errors import MoorageError
from moorage.insight import why
from tests.support.waiting import eventually


async def blames(client, subject, namespace, cause, *chain, words=""):
    """`chain` has the start of each subject after the first, and `words` are somewhere in the answer."""

    async def answered():
        try:
            answer = await why.ask(client, subject, namespace)
        except MoorageError as error:
            raise AssertionError(error) from error
        shown, found = text(answer), [step.subject for step in answer.chain[1:]]
        assert answer.cause == cause, shown
        assert len(found) == len(chain), shown
        assert all(map(str.startswith, found, chain)), shown
        assert words in shown, shown
        assert answer.remedy or not cause, shown
        return answer

    return await eventually(answered, timeout=120, interval=0.3)
