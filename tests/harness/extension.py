"""A stand-in for the WebBrain extension, written from its protocol and sharing no bridge code.

    with Extension.of(daemon) as browser:
        browser.plan("mail", running(), asks("permission", ["once", "deny"]), done("3 unread"))
        daemon.client.browser_task("mail")

It runs in a thread of its own, so blocking tests, trio tests and subprocesses can all use it.
"""

import hashlib
import hmac
import json
import threading
from contextlib import suppress

import trio
from trio_websocket import ConnectionClosed, HandshakeError, open_websocket_url

from tests.harness.daemons import until
from webwell import pairing

ORIGIN = "chrome-extension://abcdefghijklmnopabcdefghijklmnop"
HELLO = {"type": "hello", "client": "webbrain-extension", "status": {}}
NEW_HELLO = HELLO | {"protocolVersion": 2, "capabilities": [], "token": "hello-token-4711"}


def proof_frame(key, nonce, type="pairing_proof"):
    signed = f"webbrain-bridge-pairing-v1:{nonce}".encode()
    proof = hmac.new(key.encode(), signed, hashlib.sha256).hexdigest()
    return {"type": type, "scheme": "hmac-sha256-v1", "proof": proof}


def address(daemon):
    """A running daemon's bridge URL and pairing key."""
    state = daemon.client.browser_status()
    return state.listening_on, daemon.env.get(state.key_source) or pairing.read(
        state.key_source
    ).secret


def running(**fields):
    return {"status": "running", **fields}


def done(result, **fields):
    return {"status": "completed", "result": result, **fields}


def asks(kind, options=(), id="q1", question="May I?", **fields):
    pending = {"clarifyId": id, "question": question, "options": list(options), **fields}
    return {
        "status": "needs_user_input",
        "pendingInput": pending | ({"promptKind": kind} if kind else {}),
    }


class Extension:
    """A run takes one step of its plan at each poll, and stays at a question or the last step.

    A task with no plan completes with "Done: TASK". `old` plays a build from before pairing.
    `intercept(command, reply)` may be set to an async function that is given each reply once the
    command has taken effect, and returns what to send in its place, or None for nothing.
    """

    def __init__(self, url, key, *, origin=ORIGIN, old=False, redial=True):
        self.url, self.key, self.origin, self.old, self.redial = url, key, origin, old, redial
        self.intercept = None
        self.commands = []
        # The code and reason of each close.
        self.closes = []
        # From each run's id to its task and the steps that it has left.
        self.runs = {}
        self._plans = {}
        self._socket = None
        self._started = threading.Event()
        self._thread = threading.Thread(target=trio.run, args=(self._live,), daemon=True)

    @classmethod
    def of(cls, daemon, **options):
        """Start one, and wait until `daemon` has made it the browser."""
        extension = cls(*address(daemon), **options).start()
        try:
            until(lambda: daemon.client.browser_status().connected and extension.commands)
        except BaseException:
            extension.close()
            raise
        extension.commands.clear()
        return extension

    def start(self):
        self._thread.start()
        self._started.wait()
        return self

    def close(self):
        with suppress(trio.RunFinishedError):
            self._token.run_sync_soon(self._scope.cancel)
        self._thread.join()

    def __enter__(self):
        return self if self._started.is_set() else self.start()

    def __exit__(self, *error):
        self.close()

    def plan(self, task, *steps):
        self._plans[task] = steps

    def move(self, run_id, *steps):
        """Put a run at these steps, as the browser or its user might."""
        self.runs[run_id] = (self.runs[run_id][0], list(steps))

    def sent(self, action):
        """The payloads of the commands of one kind that have come."""
        return [command["payload"] for command in self.commands if command["action"] == action]

    async def send(self, frame):
        """For `intercept`: text and bytes go as they are, and anything else as JSON."""
        text = frame if isinstance(frame, str | bytes) else json.dumps(frame)
        await self._socket.send_message(text)

    async def hang_up(self):
        """For `intercept`."""
        await self._socket.aclose(1001)

    async def _live(self):
        self._token = trio.lowlevel.current_trio_token()
        with trio.CancelScope() as self._scope:
            self._started.set()
            while True:
                with suppress(HandshakeError, OSError):
                    await self._dial()
                if not self.redial or (self.closes and self.closes[-1][0] == 4001):
                    return
                await trio.sleep(0.05)

    async def _dial(self):
        headers = [(b"Origin", self.origin.encode())] if self.origin else []
        async with (
            open_websocket_url(self.url, extra_headers=headers) as self._socket,
            trio.open_nursery() as nursery,
        ):
            try:
                with suppress(ConnectionClosed):
                    await self.send(HELLO if self.old else NEW_HELLO)
                while True:
                    nursery.start_soon(self._take, json.loads(await self._socket.get_message()))
            except ConnectionClosed as closed:
                self.closes.append((closed.reason.code, closed.reason.reason))
                nursery.cancel_scope.cancel()

    async def _take(self, frame):
        if frame.get("type") != "pairing_challenge":
            self.commands.append(frame)
            reply = {"id": frame["id"] or None} | self._carry_out(frame["action"], frame["payload"])
        elif self.old:
            reply = {"id": None, "ok": False, "error": "Missing action"}
        else:
            reply = proof_frame(self.key, frame["nonce"])
        with suppress(ConnectionClosed):
            if self.intercept and "action" in frame:
                reply = await self.intercept(frame, reply)
            if reply is not None:
                await self.send(reply)

    def _carry_out(self, action, payload):
        run_id = payload.get("runId")
        if action == "cloud_run":
            task = payload["task"]
            self.runs[run_id] = (task, [running(), *self._plans.get(task, [done(f"Done: {task}")])])
            return {"ok": True, "result": self._snapshot(run_id)}
        if action == "cloud_status" and run_id is None:
            return {"ok": True, "result": {"runs": [self._snapshot(id) for id in list(self.runs)]}}
        if run_id not in self.runs:
            return {"ok": False, "error": "Unknown cloud run.", "status": 404}
        steps = self.runs[run_id][1]
        pending = steps[0].get("pendingInput")
        if action == "cloud_status":
            if not pending and len(steps) > 1:
                del steps[0]
        elif action == "cloud_respond":
            waits_for = pending and pending.get("clarifyId", pending.get("clarify_id"))
            if payload["clarifyId"] != waits_for:
                return {"ok": False, "error": "That question is not pending.", "status": 409}
            steps[0] = running()
        elif action == "cloud_abort":
            if steps[0]["status"] not in ("completed", "failed", "aborted"):
                steps[:] = [{"status": "aborting"}, {"status": "aborted"}]
        else:
            return {"ok": False, "error": f"Unsupported action {action}"}
        return {"ok": True, "result": self._snapshot(run_id)}

    def _snapshot(self, run_id):
        task, steps = self.runs[run_id]
        return {"runId": run_id, "task": task, "content": "", "updates": [], **steps[0]}
