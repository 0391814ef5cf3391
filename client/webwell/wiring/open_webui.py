"""Open WebUI keeps its settings in a database, so it gets files to import and lines to paste."""

import json
import re
import shlex
from importlib.resources import files

from webwell.paths import Paths, make_private
from webwell.wiring import command
from webwell.wiring.files import Outcome, TextFile

# Each plugin's module, and its id in Open WebUI.
_PLUGINS = {"tool": "webwell", "filter": "webwell_links"}


def add(url: str, dry_run: bool) -> Outcome:
    if not dry_run:
        make_private(Paths().data)
    tool, filter = (_file(plugin).save(_export(plugin, url), dry_run) for plugin in _PLUGINS)
    # The token stays out of the files, which every editor of a plugin can read, and off the screen.
    home = f"WEBWELL_HOME={shlex.quote(str(Paths().home))} " if Paths().home else ""
    variables = {
        "WEBWELL_TOKEN": f'"$({home}{shlex.join(command.program())} http --show-token)"',
        "ENABLE_WEB_SEARCH": "true",
        "WEB_SEARCH_ENGINE": "external",
        "EXTERNAL_WEB_SEARCH_URL": shlex.quote(f"{url}/open-webui/search"),
        "EXTERNAL_WEB_SEARCH_API_KEY": '"$WEBWELL_TOKEN"',
        "WEB_LOADER_ENGINE": "external",
        "EXTERNAL_WEB_LOADER_URL": shlex.quote(f"{url}/open-webui/loader"),
        "EXTERNAL_WEB_LOADER_API_KEY": '"$WEBWELL_TOKEN"',
    }
    return Outcome(
        [tool, filter],
        "".join(f"export {name}={value}\n" for name, value in variables.items()),
        [
            "1. Run the gateway: `webwell http`, or for good `webwell setup systemd --http`.",
            "2. Start Open WebUI with the variables above. Settings that it has saved win over "
            "them: change those under Admin Panel > Settings > Web Search.",
            f"3. Import {tool.path} under Workspace > Tools.",
            f"4. Import {filter.path} under Admin Panel > Functions; turn it on, and Global.",
            f"MCP is at {url}/mcp, with the same token. If Open WebUI runs in Docker, run this "
            "again with --url http://host.docker.internal:PORT.",
        ],
    )


def remove(dry_run: bool) -> Outcome:
    return Outcome(
        [_file(plugin).save(None, dry_run) for plugin in _PLUGINS],
        notes=["In Open WebUI, delete the two Webwell plugins and choose another search engine."],
    )


def _file(plugin: str) -> TextFile:
    return TextFile(Paths().data / "open-webui" / f"webwell-{plugin}.json")


def _export(plugin: str, url: str) -> str:
    """A plugin in the form that Open WebUI imports."""
    source = files("webwell.frontends.open_webui").joinpath(f"{plugin}.py").read_text("utf-8")
    source = re.sub(r"(?m)^GATEWAY = .*", lambda _: f"GATEWAY = {url!r}", source)
    about = dict(re.findall(r"(?m)^(title|description): (.*)", source))
    export = {
        "id": _PLUGINS[plugin],
        "name": about["title"],
        "meta": {"description": about["description"]},
        "content": source,
    }
    return json.dumps([export], indent=2) + "\n"
