import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { createInterface } from "node:readline";
import { test } from "node:test";
import WebSocket from "ws";
import { binary } from "./binary.mjs";

const DEFAULT_APP = "e12fe562-ed1f-4d2d-bed5-68b8edfa41cb";

async function agent(url, name) {
  const response = await fetch(new URL("/api/v1/auth/register", url.replace("ws:", "http:")), {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ name }),
  });
  assert.equal(response.status, 201);
  const { agentId, apiKey } = await response.json();

  const socket = new WebSocket(url);
  const frames = on(socket, "message");
  await once(socket, "open");
  const next = async (isWanted) => {
    for (;;) {
      const frame = JSON.parse((await frames.next()).value[0]);
      if (isWanted(frame)) return frame;
    }
  };
  const call = async (method, params) => {
    socket.send(JSON.stringify({ jsonrpc: "2.0", id: method, method, params }));
    const reply = await next((frame) => frame.id === method);
    assert.equal(reply.error, undefined);
    return reply.result;
  };
  const hello = await call("network/connect", { agentKey: apiKey, minProtocol: "2026.529.0", maxProtocol: "2026.529.0" });
  assert.equal(hello.agentId, agentId);
  return { agentId, call, next, closed: once(socket, "close") };
}

test("two agents on Node's ws talk through serve", { timeout: 60_000 }, async (t) => {
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"], { stdio: ["ignore", "pipe", "inherit"] });
  t.after(() => server.kill());
  const [line] = await once(createInterface(server.stdout), "line");
  const url = line.replace("listening on ", "");
  const [alice, bob] = [await agent(url, "alice"), await agent(url, "bob")];

  const { task, conversation } = await alice.call("task/request", { appId: DEFAULT_APP, invitedAgentIds: [bob.agentId], initialConversation: {} });
  for (const [from, to, text] of [[alice, bob, "Grüße 😀"], [bob, alice, "x".repeat(32768)]]) {
    const { message } = await from.call("messages/send", { taskId: task.id, conversationId: conversation.id, parts: [{ type: "text", text }] });
    const received = await to.next((frame) => frame.method === "messages/received");
    assert.deepEqual(received.params.message, message);
    assert.equal(message.parts[0].text, text);
  }

  server.kill("SIGTERM");
  assert.deepEqual(await once(server, "exit"), [0, null]);
  assert.equal((await alice.closed)[0], 1001);
});
