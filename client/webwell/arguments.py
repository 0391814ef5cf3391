"""From arguments as people and models write them to a checked request."""

from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from webwell.errors import WebwellError
from webwell.messages.base import Request
from webwell.printable import one_line

T = TypeVar("T", bound=Request[Any])

# Elsewhere, "null" is a model's way of leaving a parameter out.
_FREE_TEXT = ("body", "query", "pattern", "grep_pattern")


def parse(request: type[T], arguments: Mapping[str, Any]) -> T:
    """Check `arguments` against a declaration. Raises `bad_request`, naming the cause."""
    fields = parameters(request)
    given = {}
    try:
        for key, value in arguments.items():
            name = key.strip().lower()
            if name not in fields:
                raise msgspec.ValidationError(f"unknown parameter {key!r}")
            if (value := _lenient(fields[name], value)) is not None:
                given[name] = value
        checked: T = msgspec.convert(given, request, strict=False)
        return checked
    except (msgspec.MsgspecError, UnicodeError, TypeError, RecursionError) as error:
        reason = one_line(str(error).replace("`$.", "`"))
        names = ", ".join(name for name, field in fields.items() if not owner_only(field))
        raise WebwellError(
            "bad_request", f"{request.name}: {reason}.", f"Its parameters are: {names}."
        ) from None


@cache
def parameters(request: type[Request[Any]]) -> dict[str, inspect.Field]:
    """A request's fields by name."""
    info = inspect.type_info(request)
    assert isinstance(info, inspect.StructType)
    return {field.name: field for field in info.fields}


def owner_only(field: inspect.Field) -> bool:
    """Whether a model must not be able to set this parameter."""
    return isinstance(field.type, inspect.Metadata) and "owner_only" in (field.type.extra or {})


def plain_type(kind: inspect.Type) -> inspect.Type:
    """A parameter's type without its annotations, or the first of its alternatives."""
    if isinstance(kind, inspect.Metadata):
        return plain_type(kind.type)
    if isinstance(kind, inspect.UnionType):
        return plain_type(kind.types[0])
    return kind


def _lenient(field: inspect.Field, value: Any) -> Any:
    """The value that was meant, or None for "not given"."""
    kind = plain_type(field.type)
    unset = ("",) if field.name in _FREE_TEXT else ("", "null", "None")
    if value is None or (not field.required and isinstance(value, str) and value in unset):
        return None
    if isinstance(kind, inspect.StrType):
        if isinstance(value, dict | list) and field.name == "body":
            return msgspec.json.encode(value).decode()
        return str(value) if type(value) in (int, float) else value
    if isinstance(kind, inspect.DictType):
        value = _mapping(field.name, value) if isinstance(value, str) else value
        if isinstance(value, Mapping):
            return {k: str(v) if type(v) in (int, float) else v for k, v in value.items()}
    elif isinstance(value, str):
        value = value.strip().lower()
        if isinstance(kind, inspect.LiteralType) and value not in kind.values:
            choices = ", ".join(map(str, kind.values))
            raise msgspec.ValidationError(f"{field.name} is one of {choices}, not {value!r}")
    return value


def _mapping(name: str, text: str) -> object:
    """A JSON object, or lines of `Name: value`."""
    with suppress(msgspec.DecodeError, ValueError):
        if text.lstrip().startswith("{"):
            return msgspec.json.decode(text)
        return dict(line.split(":", 1) for line in text.strip().splitlines())
    raise msgspec.ValidationError(f'{name} must be an object such as {{"Name": "value"}}')
