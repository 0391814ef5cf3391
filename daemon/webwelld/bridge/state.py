"""How the bridge stands, and the steps that get a browser connected from there."""

from dataclasses import dataclass

from webwell import pairing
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
        steps = pairing.steps(self.url, has_key=not self.key_problem)
        return f"Ask the user to do this: {steps} For a public page, research_url still works."

    def failure(self) -> WebwellError:
        return WebwellError("not_connected", self.problem(), self.steps())
