"""The bearer token that every request to the gateway must carry."""

import re
from pathlib import Path

from webwell.pairing import make_secret
from webwell.paths import Paths


class TokenError(Exception):
    """Raised when the token's file cannot be used. The message says how to fix that."""


def token_file(paths: Paths) -> Path:
    return paths.state / "http-token"


def load_token(paths: Paths) -> str:
    """The token, which is made at its first use."""
    file = token_file(paths)
    try:
        if not file.exists():
            make_secret(file)
        if file.stat().st_mode & 0o077:
            file.chmod(0o600)
        token = file.read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise TokenError(f"Cannot use {file}: {error.strerror}.") from None
    if not re.fullmatch(r"[!-~]{16,512}", token):
        raise TokenError(
            f"{file} must hold 16 to 512 ASCII characters with no spaces. "
            "Delete it to get a new token."
        )
    return token
