"""Every method, by name."""

from typing import Any

from ..base.params import resolve
from ..base.registry import Registry
from ..base.values import Params
from .complementary.methods import SEVERAL_LABEL_METHODS
from .fusion.methods import ONE_LABEL_METHODS
from .method import Method
from .references import REFERENCE_METHODS
from .specification import Choice

METHODS = Registry("method", (*ONE_LABEL_METHODS, *SEVERAL_LABEL_METHODS, *REFERENCE_METHODS))


def method_of(choice: Choice) -> Method:
    return METHODS.named(choice.name, choice.plugin)


def method_choice(name: str, /, **params: Any) -> Choice:
    return resolved_method(Choice(name, Params(params)))


def resolved_method(choice: Choice) -> Choice:
    """The choice, checked, with every parameter spelled out."""
    method = method_of(choice)
    return Choice(method.name, Params(resolve(method.params, choice.params, method.name)), method.plugin)
