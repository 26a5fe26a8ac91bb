"""The two kinds of failure that a user is told about in one line, without a traceback."""

import difflib
from collections.abc import Iterable


class FoglineError(Exception):
    """Something could not be done; the message says why. Commands exit with status 1."""


class InputError(FoglineError, ValueError):
    """What the user gave is wrong; the message names it and the cause. Commands exit with 2."""


def shown(value: object, most: int = 60) -> str:
    """A user's value as it goes into a message: quoted, on one line, and short."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    text = str(value).lower() if isinstance(value, bool) else repr(value)
    return text if len(text) <= most else text[: most - 3] + "..."


def suggestion(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the near miss, or else the choices."""
    by_folded = {choice.casefold(): choice for choice in known}
    if not by_folded:
        return "there are none"
    if near := difflib.get_close_matches(name[:100].casefold(), list(by_folded)[:2000], n=1):
        return f"did you mean {by_folded[near[0]]!r}?"
    choices = list(by_folded.values())
    return "choose from " + ", ".join(choices[:20]) + (", ..." if len(choices) > 20 else "")


def match_name(name: str, known: Iterable[str], what: str) -> str:
    """The one of `known` that `name` means, whatever its letter case and surrounding space."""
    if isinstance(known, dict) and name in known:
        return name
    choices = list(known)
    if name in choices:
        return name
    alike = [choice for choice in choices if choice.casefold() == name.strip().casefold()]
    if len(alike) > 1:
        raise InputError(f"{what} {shown(name)} could be {' or '.join(map(repr, alike))}")
    if not alike:
        raise InputError(f"unknown {what} {shown(name)}; {suggestion(name, choices)}")
    return alike[0]
