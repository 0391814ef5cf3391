"""The bridge against a real browser, through the small extension beside this file."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.harness.daemons import until
from tests.harness.extension import address

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# A script writes its text, and also dials the bridge as any web page could.
INBOX = """<!doctype html><body><script>
document.body.textContent = `${1 + 2} unread for ${document.cookie}`;
const socket = new WebSocket(%s);
socket.onmessage = () => fetch("/heard");
socket.onclose = ({ code }) => fetch(`/closed?code=${code}`);
</script>"""


@contextmanager
def chromium(folder, extension, url):
    command = [
        CHROMIUM,
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--disable-dev-shm-usage",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-proxy-server",
        "--password-store=basic",
        "--use-mock-keychain",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        f"--user-data-dir={folder / 'profile'}",
        f"--load-extension={extension}",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
        url,
    ]
    with (folder / "chromium.log").open("wb") as log:
        env = os.environ | {"HOME": str(folder)}
        process = subprocess.Popen(command, env=env, stdout=log, stderr=log, start_new_session=True)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH")
def test_a_real_extension_pairs_and_reads_a_signed_in_page(daemon, site, tmp_path):
    url, key = address(daemon)
    extension = shutil.copytree(Path(__file__).with_name("extension"), tmp_path / "extension")
    (extension / "config.js").write_text(f"const [BRIDGE_URL, KEY] = {json.dumps([url, key])};")
    inbox = site.page("/inbox", INBOX % json.dumps(url), headers={})
    login = site.redirect("/login", site.page("/welcome"), headers={"Set-Cookie": "user=ada"})

    with chromium(tmp_path, extension, login):
        until(lambda: site.hits("/welcome") and daemon.client.browser_status().connected, 80)
        run = daemon.client.browser_task(inbox, timeout=60)
        assert (run.status, run.error, run.text) == ("completed", None, "3 unread for user=ada")
        assert run.final_url == inbox

        (closed,) = until(lambda: site.hits("/closed"))
        assert closed.params == {"code": "1008"} and not site.hits("/heard")
        assert [listed.run_id for listed in daemon.client.browser_status().runs] == [run.run_id]
