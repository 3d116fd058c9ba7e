"""Giving a function one explicit keyword for each declared option."""

import inspect
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any, TypeVar, cast

from evaluator.declaring import Option, Options

Function = TypeVar("Function", bound=Callable[..., Any])
_SELECTION = """\
preset : str, optional
    The name of a preset. It gives view options, and the columns of a table that has a choice of them.
dataset, method : str or sequence of str, optional
    Only these, in this order."""


def keyword_type(option: Option) -> Any:
    may_be_none = option.in_presets or option.default is None
    return option.kind.keyword_type | None if may_be_none else option.kind.keyword_type


def with_parameters(function: Function, parameters: Iterable[inspect.Parameter]) -> Function:
    """Put `parameters` in the place of the function's `**keywords`, and refuse any others."""
    signature = inspect.signature(function)
    fixed = [parameter for parameter in signature.parameters.values() if parameter.kind is not parameter.VAR_KEYWORD]
    signature = signature.replace(parameters=[*fixed, *parameters])

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        if unknown := keywords.keys() - signature.parameters.keys():
            raise TypeError(f"{function.__qualname__}() got an unexpected keyword argument {min(unknown)!r}")
        return function(*arguments, **keywords)

    checked.__signature__ = signature  # type: ignore[attr-defined]
    checked.__annotations__ = {
        name: parameter.annotation
        for name, parameter in signature.parameters.items()
        if parameter.annotation is not parameter.empty
    } | {"return": signature.return_annotation}
    return cast(Function, checked)


def _keyword(option: Option) -> inspect.Parameter:
    default = None if option.in_presets else option.default
    return inspect.Parameter(
        option.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=keyword_type(option)
    )


def _documentation(option: Option) -> str:
    default = repr(option.shown_default or option.default)
    default = f"as the preset says, else {default}" if option.in_presets else default
    return f"{option.name} : {option.kind.expects}\n    {option.help} Default: {default}."


def takes_options(*groups: type[Options]) -> Callable[[Function], Function]:
    """Make the options keywords in the signature, and describe them where the docstring says {options}.

    Where it says {selection}, describe the keywords that most tables share.
    """
    options = [option for group in groups for option in group.declared().values()]

    def decorate(function: Function) -> Function:
        explicit = with_parameters(function, map(_keyword, options))
        described = "\n".join(map(_documentation, options))
        text = inspect.cleandoc(function.__doc__ or "")
        explicit.__doc__ = text.replace("{options}", described).replace("{selection}", _SELECTION)
        return explicit

    return decorate
