"""The tools as a model is shown them, derived from their declarations.

Schemas are flat and use few keywords: `anyOf`, `$ref`, `maxLength` and `exclusiveMinimum` each
break some host's grammar, and every character costs a small model context.
"""

from typing import Any

from msgspec import inspect

from webwell.arguments import plain_type
from webwell.calls import TOOLS
from webwell.frontends.offer import Offer

_JSON_TYPES: dict[type[inspect.Type], str] = {
    inspect.StrType: "string",
    inspect.LiteralType: "string",
    inspect.IntType: "integer",
    inspect.FloatType: "number",
    inspect.BoolType: "boolean",
    inspect.DictType: "object",
}


def catalogue(offer: Offer) -> list[dict[str, Any]]:
    """MCP's list of tools."""
    return [
        {
            "name": tool,
            "description": description(offer, tool),
            "inputSchema": schema(offer, tool),
            "annotations": _annotations(tool),
        }
        for tool in offer.tools
    ]


def description(offer: Offer, tool: str) -> str:
    return offer.advice(" ".join((TOOLS[tool].__doc__ or "").split()))


def schema(offer: Offer, tool: str) -> dict[str, Any]:
    fields = offer.parameters(tool)
    properties = {name: describe(field) for name, field in fields.items()}
    for name, most in (("max_chars", offer.most_chars(tool)), ("timeout", int(offer.seconds))):
        if "default" in properties.get(name, {}):
            properties[name]["default"] = min(properties[name]["default"], most)
    # A longer timeout is lowered, not refused.
    properties.get("timeout", {}).pop("maximum", None)
    required = [name for name, field in fields.items() if field.required]
    return {"type": "object", "properties": properties} | (
        {"required": required} if required else {}
    )


def describe(field: inspect.Field) -> dict[str, Any]:
    """One parameter's schema. A default of false, 0 or nothing goes without saying."""
    kind = plain_type(field.type)
    described: dict[str, Any] = {"type": _JSON_TYPES[type(kind)]}
    if isinstance(kind, inspect.LiteralType):
        described["enum"] = list(kind.values)
    if most := getattr(kind, "le", None):
        described["maximum"] = most
    if words := _words(field.type):
        described["description"] = words
    if not field.required and (default := field.default):
        whole = isinstance(default, float) and default.is_integer()
        described["default"] = int(default) if whole else default
    return described


def _words(kind: inspect.Type) -> str | None:
    if isinstance(kind, inspect.Metadata):
        return (kind.extra_json_schema or {}).get("description") or _words(kind.type)
    return _words(kind.types[0]) if isinstance(kind, inspect.UnionType) else None


def _annotations(tool: str) -> dict[str, bool]:
    request = TOOLS[tool]
    hints = {"readOnlyHint": request.read_only, "openWorldHint": request.open_world}
    return hints if request.read_only else hints | {"destructiveHint": True}
