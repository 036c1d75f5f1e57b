"""The slips that people make in manifests, at random."""

import copy

_VALUES = [
    *("", "x", "Two Words", "a" * 70, "4", "10G", "4GB", "1h", "1d", "true", "/a", "a\n", "é", "2030-01-31"),
    *(0, 1, -1, 3, 1.5, 70000, 2**40, True, False, None, [], ["x"], [None], [{}], {}, {"x": "y"}),
]


def places(value, path=()):
    """Each field and item, as its parent, its key there, and its path."""
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield value, key, (*path, key)
        yield from places(item, (*path, key))


def mutated(manifest, random):
    """A copy with one change, and the change in words. It keeps its kind and its namespace."""
    changed = copy.deepcopy(manifest)
    fixed = (("apiVersion",), ("kind",), ("metadata",), ("metadata", "namespace"))
    parent, key, path = random.choice([each for each in places(changed) if each[2] not in fixed])
    old, slip = parent[key], random.choice(["drop", "key", "value", "value", "near", "near"])
    if slip == "drop":
        del parent[key]
    elif slip == "key" and isinstance(key, str):
        parent[_mistyped(key, random)] = parent.pop(key)
    elif slip == "key":
        parent.append(old)
    elif slip == "near" and isinstance(old, str):
        parent[key] = _mistyped(old, random)
    elif slip == "near" and isinstance(old, int):
        parent[key] = random.choice([str(old), not old, old + 1, old - 1, -old, old * 100])
    else:
        parent[key] = copy.deepcopy(random.choice(_VALUES))
    return changed, f"{slip} at {path}: {str(parent)[:300]}"


def _mistyped(word, random):
    at = random.randrange(len(word) or 1)
    return random.choice([word[:at] + word[at + 1 :], word[:1].swapcase() + word[1:], word.lower(), f"{word}s"])
