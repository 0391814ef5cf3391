// The least that speaks the bridge protocol. A task is a URL, and its result is that tab's text.
// The test writes config.js, which sets BRIDGE_URL and KEY.
importScripts("config.js");

const runs = new Map();

async function prove(nonce) {
  const bytes = (text) => new TextEncoder().encode(text);
  const hmac = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", bytes(KEY), hmac, false, ["sign"]);
  const mac = await crypto.subtle.sign("HMAC", key, bytes(`webbrain-bridge-pairing-v1:${nonce}`));
  return Array.from(new Uint8Array(mac), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

async function read(url) {
  const { id } = await chrome.tabs.create({ url });
  for (;;) {
    const tab = await chrome.tabs.get(id);
    if (tab.status === "complete" && tab.url === url) break;
    await new Promise((resume) => setTimeout(resume, 50));
  }
  const func = () => document.body.innerText;
  const [{ result }] = await chrome.scripting.executeScript({ target: { tabId: id }, func });
  return result;
}

function carryOut(action, { runId, task }) {
  if (action === "cloud_run") {
    const run = { runId, status: "running" };
    runs.set(runId, run);
    read(task).then(
      (result) => Object.assign(run, { status: "completed", result, finalUrl: task }),
      (error) => Object.assign(run, { status: "failed", error: String(error) }),
    );
  }
  return runId ? runs.get(runId) : { runs: [...runs.values()] };
}

function dial() {
  const socket = new WebSocket(BRIDGE_URL);
  const send = (frame) => socket.send(JSON.stringify(frame));
  socket.onopen = () => send({ type: "hello", client: "webbrain-extension", protocolVersion: 2 });
  socket.onclose = () => setTimeout(dial, 500);
  socket.onmessage = async ({ data }) => {
    const { type, scheme, nonce, id, action, payload } = JSON.parse(data);
    if (type === "pairing_challenge") {
      send({ type: "pairing_proof", scheme, proof: await prove(nonce) });
    } else {
      send({ id, ok: true, result: carryOut(action, payload) });
    }
  };
}

dial();
