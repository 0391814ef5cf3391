"""How the bridge stands, and the steps that get a browser connected from there."""

from dataclasses import dataclass

from webwell.errors import WebwellError


@dataclass
class State:
    port: int
    connected: bool = False
    # None until the port is open.
    url: str | None = None
    port_problem: str | None = None
    key_source: str | None = None
    key_problem: str | None = None
    # Why the last would-be browser was turned away.
    refusal: str | None = None

    def problem(self) -> str:
        if self.url is None:
            return f"The browser bridge cannot listen on port {self.port}: {self.port_problem}."
        cause = self.key_problem or self.refusal
        return f"No browser is connected. {cause}" if cause else "No browser is connected."

    def steps(self) -> str:
        if self.url is None:
            return (
                "Ask the user to free the port, which Webwell tries every second, or to set "
                "another `port` under [bridge] in config.toml, run `webwell stop` and then "
                "`webwell browser pair`. The other tools still work."
            )
        first = "fix or remove that key, " if self.key_problem else ""
        return (
            f"Ask the user to {first}open a browser with the WebBrain extension, run `webwell "
            f"browser pair`, and enter {self.url} and the key it shows in WebBrain's Settings → "
            "Bridge. A browser that is already paired connects within 30 seconds. For a public "
            "page, use research_url."
        )

    def failure(self) -> WebwellError:
        return WebwellError("not_connected", self.problem(), self.steps())
