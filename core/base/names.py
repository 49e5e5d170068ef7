"""Finding things by name, with errors that list the choices."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase

from .errors import ClassifuseError


def listing(names: Sequence[str], most: int) -> str:
    """The first few names, between commas."""
    shown = ", ".join(names[:most])
    return f"{shown}, …" if len(names) > most else shown


def look_up[T](known: Mapping[str, T], name: str, what: str) -> T:
    """`known[name]`, or an error that lists the choices."""
    if isinstance(name, str) and name in known:
        return known[name]
    close = get_close_matches(str(name), list(known), n=1)
    hint = f" Did you mean “{close[0]}”?" if close else ""
    raise ClassifuseError(f"There is no {what} called “{name}”.{hint} Choices: {listing(list(known), 30) or 'none'}.")


def find_names(known: Sequence[str], wanted: Sequence[str] | str, what: str, patterns: bool = True) -> list[int]:
    """Positions of the wanted names, in any letter case. A name may be a pattern, such as fou_*."""
    found: list[int] = []
    for name in map(str.strip, [wanted] if isinstance(wanted, str) else wanted):
        folded = name.casefold()
        matches = [index for index, candidate in enumerate(known) if candidate == name]
        if not matches:
            matches = [index for index, candidate in enumerate(known) if candidate.casefold() == folded]
        if len(matches) > 1:
            raise ClassifuseError(f"“{name}” could mean " + " or ".join(f"“{known[i]}”" for i in matches) + ".")
        if patterns and not matches:
            matches = [index for index, candidate in enumerate(known) if fnmatchcase(candidate.casefold(), folded)]
        found += matches or [look_up({candidate: index for index, candidate in enumerate(known)}, name, what)]
    return list(dict.fromkeys(found))


def joint_name(names: Sequence[str]) -> str:
    """A name for a view of these features."""
    return " + ".join(names[:3]) + (" …" if len(names) > 3 else "")
