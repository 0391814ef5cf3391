"""Who may become the browser, with no I/O.

A socket must come from an extension or a local program, say hello as WebBrain, and prove that it
has the key. The hello and the proof come in either order.
"""

import hmac
import secrets
from dataclasses import dataclass

from webwelld.bridge import frames

PATH = "/extension"
SCHEME = "hmac-sha256-v1"
_CLIENT = "webbrain-extension"
_ORIGINS = (b"chrome-extension://", b"moz-extension://")

POLICY = 1008
TRY_LATER = 1013
# The extension shows this code's reason to the user, and stops dialling.
GIVE_UP = 4001


@dataclass(frozen=True)
class Refusal:
    code: int
    # For the peer. A close frame holds 123 bytes.
    reason: str
    # For browser_status, where the peer may be the user's extension.
    advice: str | None = None


WEB_PAGE = Refusal(POLICY, "Web pages may not connect.")
STRANGER = Refusal(POLICY, "Only the WebBrain extension may connect.")
SILENT = Refusal(GIVE_UP, "No pairing proof came in time.")
REPLACED = Refusal(GIVE_UP, "Another browser has paired with Webwell.")
WRONG_PATH = Refusal(
    POLICY,
    f"The URL must end in {PATH}.",
    f"A connection was refused because its URL does not end in {PATH}.",
)
WRONG_KEY = Refusal(
    GIVE_UP,
    "Wrong pairing key. Run `webwell browser pair` to see the right one.",
    "An extension was refused because it has the wrong pairing key.",
)
NO_KEY = Refusal(
    GIVE_UP,
    "Webwell needs a pairing key. Run `webwell browser pair` to see it.",
    "An extension was refused because it gave no proof of the pairing key.",
)
TOO_OLD = Refusal(
    GIVE_UP,
    "This WebBrain is too old to pair. Update it.",
    "An extension was refused because it is too old to pair. Update WebBrain, or set "
    "`require_pairing = false` under [bridge] in config.toml and run `webwell stop`; any local "
    "program or extension can then pose as the browser.",
)


def proof(key: str, nonce: str) -> str:
    return hmac.new(
        key.encode(), f"webbrain-bridge-pairing-v1:{nonce}".encode(), "sha256"
    ).hexdigest()


def screen(target: str, headers: list[tuple[bytes, bytes]]) -> Refusal | None:
    """Judge the HTTP request that opens a socket."""
    origins = [value for name, value in headers if name.lower() == b"origin"]
    if not all(origin.lower().startswith(_ORIGINS) for origin in origins):
        return WEB_PAGE
    return None if target.partition("?")[0] == PATH else WRONG_PATH


class Handshake:
    """One socket's progress. Without a `key` no proof is right."""

    def __init__(self, key: str | None) -> None:
        self.greeted = self.proven = False
        self._nonce = secrets.token_urlsafe(32)
        self._expected = proof(key, self._nonce) if key else None
        self._versioned = self._puzzled = self._mistaken = False

    def challenge(self) -> str:
        return frames.encode({"type": "pairing_challenge", "scheme": SCHEME, "nonce": self._nonce})

    def take(self, frame: frames.Frame, needs_proof: bool) -> Refusal | None:
        match frame:
            case frames.Hello(client, versioned):
                if client != _CLIENT:
                    return STRANGER
                self.greeted, self._versioned = True, versioned
            case frames.Proof() if not (self.proven or self._mistaken):
                self.proven = self._is_right(frame)
                self._mistaken = not self.proven
            case frames.Refused(id=None):
                self._puzzled = True
        if self.proven or not needs_proof:
            return None
        if self._mistaken:
            return WRONG_KEY
        return TOO_OLD if self.greeted and self._puzzled else None

    def passed(self, needs_proof: bool) -> bool:
        return self.greeted and (self.proven or not needs_proof)

    def expired(self) -> Refusal:
        """Why a socket that ran out of time is refused."""
        if not self.greeted:
            return SILENT
        return NO_KEY if self._versioned else TOO_OLD

    def _is_right(self, frame: frames.Proof) -> bool:
        return (
            self._expected is not None
            and frame.scheme in (SCHEME, None)
            and isinstance(frame.proof, str)
            and hmac.compare_digest(frame.proof.encode(), self._expected.encode())
        )
