"""The tool reference. `python -m webwell.frontends.reference > docs/tools.md` writes it anew."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from msgspec import inspect

from webwell.arguments import owner_only, plain_type
from webwell.calls import TOOLS, result_type
from webwell.errors import Code
from webwell.frontends import catalogue
from webwell.frontends.offer import MOST_CHARS, MOST_FETCH_CHARS, MOST_SECONDS, Offer

_HEAD = f"""\
# Tools

<!-- Generated: python -m webwell.frontends.reference > docs/tools.md -->

Each tool has one name as an MCP tool, as a method of `Client` and `AsyncClient`, and as
`POST /tools/NAME` on the gateway. The descriptions are the ones that a model reads.

The defaults and ranges are the library's, where `max_chars=0` means everything. Over MCP and HTTP,
`max_chars` is at most {MOST_CHARS:,} ({MOST_FETCH_CHARS:,} for `fetch_url`) and 0 means that much;
a call ends within {MOST_SECONDS:g} seconds; and parameters marked *owner* exist only on a server
that was started with `--allow-private`.

A failure has a `code`, a `message` and a `hint`. The codes:
{", ".join(f"`{code}`" for code in get_args(Code))}.
"""
_NAMES: dict[type[inspect.Type], str] = {
    inspect.StrType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DictType: "object",
    inspect.DateTimeType: "time",
    inspect.NoneType: "null",
}


def page() -> str:
    results: list[inspect.StructType] = []
    tools = [line for tool in TOOLS for line in _tool(tool, results)]
    # A result's fields can name further results, which makes the list grow on the way.
    shapes = [line for result in results for line in _result(result, results)]
    return "\n".join([_HEAD, *tools, "## Results", "", *shapes])


def _tool(tool: str, results: list[inspect.StructType]) -> Iterator[str]:
    offer, request = Offer(allow_private=True), TOOLS[tool]
    returns = _type(inspect.type_info(result_type(request)), results)
    effects = "Changes nothing" if request.read_only else "Can change things"
    reach = "" if request.open_world else ", and never leaves this machine"
    yield from (f"## {tool}", "", catalogue.description(offer, tool), "")
    yield from (f"Returns {returns}. {effects}{reach}.", "")
    yield from ("| Parameter | Type | Default | Notes |", "|---|---|---|---|")
    for name, field in offer.parameters(tool).items():
        notes = [catalogue.describe(field).get("description"), *_limits(plain_type(field.type))]
        said = "; ".join(filter(None, [*notes, "*owner*" if owner_only(field) else None]))
        kind = _type(field.type, results).removesuffix(" or null")
        yield f"| `{name}` | {kind} | {_default(field)} | {said} |"
    yield ""


def _result(result: inspect.StructType, results: list[inspect.StructType]) -> Iterator[str]:
    yield from (f"### {result.cls.__name__}", "", " ".join((result.cls.__doc__ or "").split()), "")
    yield from ("| Field | Type |", "|---|---|")
    yield from (f"| `{field.name}` | {_type(field.type, results)} |" for field in result.fields)
    yield ""


def _type(kind: inspect.Type, results: list[inspect.StructType]) -> str:
    match kind:
        case inspect.Metadata():
            return _type(kind.type, results)
        case inspect.UnionType():
            return " or ".join(_type(each, results) for each in kind.types)
        case inspect.LiteralType():
            return ", ".join(f"`{value}`" for value in kind.values)
        case inspect.CollectionType():
            return f"list of {_type(kind.item_type, results)}"
        case inspect.StructType():
            if all(kind.cls is not result.cls for result in results):
                results.append(kind)
            return f"[{kind.cls.__name__}](#{kind.cls.__name__.lower()})"
    return _NAMES[type(kind)]


def _default(field: inspect.Field) -> str:
    if field.required:
        return "required"
    value: Any = catalogue.describe(field).get("default", field.default)
    return "" if value is None else f"`{json.dumps(value)}`"


def _limits(kind: inspect.Type) -> Iterator[str]:
    for limit, words in (("ge", "at least {:,g}"), ("le", "at most {:,g}")):
        if value := getattr(kind, limit, None):
            yield words.format(value)
    if longest := getattr(kind, "max_length", None):
        yield f"at most {longest:,} characters"


if __name__ == "__main__":
    print(page(), end="")
