"""config.toml. The daemon reads it, and so do the commands that check or serve beside it."""

import os
import re
import tomllib
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from webwell.messages.search import MaxResults, SafeSearch, TimeRange
from webwell.paths import Paths

Port = Annotated[int, Meta(ge=0, le=65535)]
Size = Annotated[int, Meta(ge=0)]

USER_AGENT = (
    "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) "
    "Chrome/156.0.0.0 Safari/537.36"
)
ENGINES = (
    *("duckduckgo", "searxng", "startpage", "yahoo", "wikipedia", "grokipedia"),
    *("bing", "brave", "google", "mojeek", "yandex"),
)
_CHOICES = ("engine", "engines", "safe_search", "time_range")
_PROXY_SCHEMES = ("http", "https", "socks5", "socks5h")


class SettingsError(Exception):
    """Raised when a setting is unknown or bad. The message names it."""


class _Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Network(_Section, frozen=True):
    allow_private: tuple[str, ...] = ()
    proxy: str = ""
    trust_proxy_dns: bool = False
    user_agent: Annotated[str, Meta(pattern=r"\A[!-~]([ -~]*[!-~])?\Z")] = USER_AGENT

    def __post_init__(self) -> None:
        for entry in self.allow_private:
            if not re.fullmatch(r"([\w-]{1,63}\.)*(?!\d+\.?$)[\w-]{1,63}\.?", entry.strip()):
                try:
                    ip_network(entry.strip().strip("[]"), strict=False)
                except ValueError:
                    raise ValueError(
                        f"allow_private takes hosts, addresses or CIDRs, not {entry!r}"
                    ) from None
        scheme, found, _ = self.proxy.strip().lower().partition("://")
        if found and scheme not in _PROXY_SCHEMES:
            raise ValueError(f"proxy must start with one of {', '.join(_PROXY_SCHEMES)}")


class Limits(_Section, frozen=True):
    host_rate: Annotated[float, Meta(gt=0, le=1e9)] = 4.0
    host_burst: Annotated[int, Meta(ge=1)] = 8
    host_concurrency: Annotated[int, Meta(ge=1)] = 6
    search_interval: Annotated[float, Meta(ge=0, le=3600)] = 2.0


class Workers(_Section, frozen=True):
    count: Annotated[int, Meta(ge=1, le=64)] = 2
    idle_seconds: Annotated[float, Meta(gt=0)] = 60.0


class Extract(_Section, frozen=True):
    engine: Literal["webwell", "trafilatura"] = "webwell"


class Cache(_Section, frozen=True):
    path: str = ""
    max_size: Size = 0
    images_max_size: Size = 200 << 20


class Search(_Section, frozen=True):
    engines: Annotated[tuple[str, ...], Meta(min_length=1)] = ("duckduckgo",)
    duckduckgo_url: str = "https://html.duckduckgo.com/html/"
    searxng_url: str = ""
    max_results: MaxResults = 5
    safe_search: SafeSearch = "moderate"
    time_range: TimeRange | None = None
    region: Annotated[str, Meta(pattern=r"\A\s*([A-Za-z]{2}[-_][A-Za-z]{2,3})?\s*\Z")] = ""

    def __post_init__(self) -> None:
        if unknown := [name for name in self.engines if name not in ENGINES]:
            raise ValueError(f"engines has {unknown[0]!r}, which is not among {', '.join(ENGINES)}")
        for name in set(self.engines) & {"duckduckgo", "searxng"}:
            if not re.match(r"\s*https?://[^\s/]", getattr(self, f"{name}_url"), re.IGNORECASE):
                raise ValueError(f"{name}_url must start with http:// or https://")


class Bridge(_Section, frozen=True):
    port: Port = 17375
    require_pairing: bool = True


class Http(_Section, frozen=True):
    port: Port = 17380


class Settings(_Section, frozen=True):
    network: Network = Network()
    limits: Limits = Limits()
    workers: Workers = Workers()
    extract: Extract = Extract()
    cache: Cache = Cache()
    search: Search = Search()
    bridge: Bridge = Bridge()
    http: Http = Http()


def load(paths: Paths) -> Settings:
    """The file's settings under the environment's, with `cache.path` made absolute."""
    try:
        settings = msgspec.convert(_read(paths.config), Settings, strict=False)
    except (OSError, tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise SettingsError(f"{paths.config}: {str(error).replace('`$.', '`')}") from None
    except UnicodeError:
        raise SettingsError(f"{paths.config} is not UTF-8. Save it as UTF-8.") from None

    replace = msgspec.structs.replace
    if given := os.environ.get("WEBWELL_DB_PATH", "").strip():
        cache = Path(given).expanduser().absolute()
    elif given := settings.cache.path.strip():
        cache = paths.config.parent / Path(given).expanduser()
    else:
        cache = paths.cache
    settings = replace(settings, cache=replace(settings.cache, path=str(cache)))
    if given := os.environ.get("WEBBRAIN_BRIDGE_PORT", "").strip():
        try:
            port = msgspec.convert(given, Port, strict=False)
        except msgspec.ValidationError:
            raise SettingsError(f"WEBBRAIN_BRIDGE_PORT is not a port: {given!r}") from None
        settings = replace(settings, bridge=replace(settings.bridge, port=port))
    return settings


def _read(path: Path) -> dict[str, Any]:
    try:
        sections = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    for section in sections.values():
        if isinstance(section, dict):
            section.update({key: _choice(section[key]) for key in _CHOICES if key in section})
    return sections


def _choice(value: object) -> object:
    """A name from a fixed list, whatever its letter case and spaces."""
    if isinstance(value, list):
        return [_choice(item) for item in value]
    return value.strip().lower() or None if isinstance(value, str) else value
