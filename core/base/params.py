"""Parameters, declared once for forms, the command line and the scene file."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import msgspec
import numpy as np

from .errors import ClassifuseError
from .names import look_up
from .values import Frozen

Value = bool | int | float | str


@dataclass(frozen=True)
class Param:
    """One setting. The default's type is the setting's type."""

    name: str
    title: str
    default: Value
    help: str
    low: float = 0
    high: float = math.inf
    options: Mapping[str, str] | None = None  # stored value: the words shown for it
    phrases: Mapping[str, str] | None = None  # for titles, where an option's own words would not be clear
    among: Literal["views", "labels"] | None = None  # the value is a view's id, or a label's position
    symbol: str = ""  # the short form for titles, as in "L=2"
    zero: str = ""  # what 0 means, when it is not a count
    slider: bool = False
    span: tuple[float, float] | None = None  # the stretch that is worth playing, if that is not obvious
    track: str = ""  # the name by which it is played, if another setting has its own
    applies: Callable[[Mapping[str, Any]], bool] = lambda values: True

    def typed(self, number: float) -> float:
        """An int, if the setting and the number are both whole."""
        return int(number) if isinstance(self.default, int) and float(number).is_integer() else number

    def checked(self, value: Any) -> Value:
        kind = type(self.default)
        if isinstance(value, np.generic):
            value = value.item()
        if kind is float and type(value) is int and abs(value) < 1e300:
            value = float(value)
        if self.options is not None:
            fits = isinstance(value, str) and value in self.options
            wanted = f"one of {', '.join(self.options)}"
        elif kind in (bool, str):
            fits, wanted = type(value) is kind, "true or false" if kind is bool else "text"
        else:
            fits = type(value) is kind and not isinstance(value, str) and self.low <= value <= self.high
            span = f"from {self.low:g} " + (f"to {self.high:g}" if self.high < math.inf else "up")
            wanted = f"a whole number {span}" if kind is int else f"a number {span}"
        if not fits:
            raise ClassifuseError(f"{self.name} must be {wanted}, not {value!r}.")
        checked: Value = value
        return checked


def resolve(params: Iterable[Param], given: Mapping[str, Any], owner: str) -> dict[str, Value]:
    """A checked value for every parameter, with defaults for those not given."""
    known = {param.name: param for param in params}
    for name in given:
        look_up(known, name, f"parameter of {owner}")
    return {name: param.checked(given.get(name, param.default)) for name, param in known.items()}


@dataclass(frozen=True)
class Setting:
    """Describes a typed field of a record, as in `width: Annotated[float, Setting("Width", ...)] = 160.0`."""

    title: str
    help: str
    low: float = 0
    high: float = math.inf
    zero: str = ""


def params_of(record: type[Frozen]) -> tuple[Param, ...]:
    """A parameter for each field of a record, so that forms and the command line can set it."""
    defaults = msgspec.structs.asdict(record())
    return tuple(
        Param(name, default=defaults[name], **dataclasses.asdict(annotation.__metadata__[0]))
        for name, annotation in record.__annotations__.items()
    )


def parse_numbers(text: str) -> list[float]:
    try:
        return [float(word) for word in text.replace("−", "-").replace(",", " ").split()]
    except ValueError:
        raise ClassifuseError(f"“{text}” is not a list of numbers such as 2, 5, 10.") from None
