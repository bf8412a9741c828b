// The worker against a real orchestrator. The protocol's hard cases are the conformance suite's.
import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { after, before, describe, test, type TestContext } from "node:test";
import { fileURLToPath } from "node:url";
import { trace } from "@opentelemetry/api";
import { InMemorySpanExporter, NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { type } from "arktype";
import express from "express";
import { z } from "zod";
import { Accepted, LosslessNumber, tool, Worker, type Tool } from "../../src/index.js";
import { deferred } from "../../src/worker/deferred.js";
import { call, memoryLogger } from "../support/calls.js";
import { Process, skip, startOrchestrator, type Orchestrator } from "../support/orchestrator.js";

describe("with an orchestrator", { skip, timeout: 120_000 }, () => {
  let orchestrator: Orchestrator;
  let api: string;
  before(async () => ({ api } = orchestrator = await startOrchestrator("{sandbox: [sandbox_of]}", ["--nats-websocket-listen", "127.0.0.1:0"])));
  after(() => orchestrator.stop());

  async function serve(t: TestContext, ...tools: Tool[]) {
    const logger = memoryLogger();
    const worker = new Worker(tools, { nats: orchestrator.nats, logger });
    await worker.start();
    t.after(() => worker.stop());
    return { worker, lines: logger.lines };
  }

  test("a worker inside Express shares its state, takes no signals, and drains when it is stopped", async (t) => {
    const [began, released] = [deferred(), deferred<string>()];
    const server = express().get("/release", (_, response) => response.end(() => released.resolve("released"))).listen(0, "127.0.0.1");
    t.after(() => server.close());
    await once(server, "listening");
    const listeners = process.listenerCount("SIGTERM");
    const { worker } = await serve(t, tool({ name: "hold", effect: "read", run: () => (began.resolve(), released.promise) }));
    assert.equal(process.listenerCount("SIGTERM"), listeners);
    await assert.rejects(worker.start(), /already running/);

    const task = call(api, "hold");
    await began.promise;
    const stopped = worker.stop();
    await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}/release`);
    await stopped;
    assert.equal((await task).output, "released");
    await worker.start();
    assert.equal((await call(api, "hold")).output, "released");
  });

  test("a handler is told of its sandbox", async (t) => {
    await serve(t, tool({ name: "sandbox_of", effect: "read", run: (_, { sandbox }) => sandbox ?? "none" }));
    assert.equal((await call(api, "sandbox_of")).output, "none");
    const body = JSON.stringify({ tool: "sandbox_of", sandbox: "x" });
    const response = await fetch(`${api}/v1/calls?wait=30s`, { method: "POST", headers: { "Content-Type": "application/json" }, body });
    assert.match(((await response.json()) as { output: string }).output, /^sandbox_/);
  });

  test("the orchestrator gets every setting", async (t) => {
    const poll = { call: "status", args: { id: "{{ response.id }}" }, succeeded: "result.done", failed: "result.lost" };
    const alike = { name: "all", description: "All.", effect: "idempotent", summary: "{pin}", untrusted: true, sensitive: ["pin"], attempts: 5, shorten: "result.id" } as const;
    const callback = { background: true, key: "response.id" };
    const limits = { timeoutMs: 1000, queueTimeoutMs: 2000, backoffMs: 300, maxConcurrent: 4, callsPerSecond: 0.5 };
    await serve(t, tool({ ...alike, ...limits, callback: { ...callback, expiresMs: 9000, poll: { ...poll, everyMs: 700 } }, input: z.object({ pin: z.string() }), run: () => null }));
    const stored = (await (await fetch(`${api}/v1/tools/all`)).json()) as object;
    const onTheWire = { timeout_ms: 1000, queue_timeout_ms: 2000, backoff_ms: 300, max_concurrent: 4, calls_per_second: 0.5 };
    assert.deepEqual(stored, { ...stored, ...alike, ...onTheWire, callback: { ...callback, expires_ms: 9000, poll: { ...poll, every_ms: 700 } } });
  });

  test("start rejects if the orchestrator refuses a tool", async (t) => {
    await assert.rejects(serve(t, tool({ name: "fine", run: () => null }), tool({ name: "read_result", run: () => null })), /registering read_result: /);
  });

  test("Zod's and ArkType's schemas are accepted, and numbers stay exact", async (t) => {
    const input = z.object({ to: z.email(), id: z.bigint(), amount: z.instanceof(LosslessNumber) });
    await serve(
      t,
      tool({ name: "zod", effect: "read", input, run: ({ id, amount }) => [id + 1n, amount] }),
      tool({ name: "ark", effect: "read", input: type({ to: "string.email" }), run: ({ to }) => to }),
    );
    const amount = new LosslessNumber("12345678901234567890.123456789");
    assert.deepEqual((await call(api, "zod", { to: "a@example.com", id: 2n ** 70n, amount })).output, [2n ** 70n + 1n, amount]);
    assert.equal((await call(api, "ark", { to: "a@example.com" })).output, "a@example.com");
    await assert.rejects(call(api, "ark", { to: "ada" }), /invalid_arguments/);
  });

  test("files go in and out, and one with no type gets one", async (t) => {
    const run = async ({ note }: { note: File }) => [new File([`${note.name} ${await note.text()}`], "copy.txt"), new Blob([])];
    await serve(t, tool({ name: "copy", effect: "read", input: z.object({ note: z.file() }), run }));
    const { id } = (await (await fetch(`${api}/v1/files?name=note.txt`, { method: "POST", body: "hello" })).json()) as { id: string };
    const [copy, empty] = (await call(api, "copy", { note: id })).output as string[];
    const stored = await fetch(`${api}/v1/files/${copy}`);
    assert.match(stored.headers.get("Content-Type") ?? "", /^text\/plain/);
    assert.equal(await stored.text(), "note.txt hello");
    assert.equal(await (await fetch(`${api}/v1/files/${empty}`)).text(), "");
  });

  test("an accepted call ends with what is posted to its URL", async (t) => {
    const url = deferred<string>();
    await serve(t, tool({ name: "later", effect: "read", callback: {}, run: (_, call) => (url.resolve(call.callback ?? ""), new Accepted()) }));
    const task = call(api, "later");
    await fetch(await url.promise, { method: "POST", headers: { "Content-Type": "application/json" }, body: '{"result": "done"}' });
    assert.equal((await task).output, "done");
  });

  test("a handler continues the trace, and its sensitive arguments reach neither span nor log", async (t) => {
    const exporter = new InMemorySpanExporter();
    new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();
    process.env.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT = "true";
    const run = ({ pin }: { pin: string }) => {
      trace.getTracer("test").startSpan("inner").end();
      throw new Error(`wrong pin ${pin}`);
    };
    const { lines } = await serve(t, tool({ name: "pay", effect: "read", attempts: 1, sensitive: ["pin", "value"], input: z.object({ pin: z.string(), n: z.int() }), run }));
    const traceId = "0af7651916cd43dd8448eb211c80319c";
    const task = await call(api, "pay", { pin: "s3cret", n: 1 }, { traceparent: `00-${traceId}-b7ad6b7169203331-01` });

    assert.doesNotMatch(JSON.stringify(task.error), /wrong pin/);
    assert.match(lines.join(), /without a definite outcome .*wrong pin \[masked\]/);
    const [inner, outer] = exporter.getFinishedSpans();
    assert.deepEqual([outer?.name, outer?.spanContext().traceId], ["execute_tool pay", traceId]);
    assert.equal(inner?.parentSpanContext?.spanId, outer?.spanContext().spanId);
    assert.deepEqual(JSON.parse(String(outer?.attributes["gen_ai.tool.call.arguments"])), { pin: "[masked]", n: 1 });
    assert.equal(outer?.attributes["error.type"], "tool_error");
  });

  test("a connection that goes silent in the middle of a result is replaced", { concurrency: true }, async (t) => {
    const servers = [orchestrator.nats, await orchestrator.process.printed(/nats_websocket=(\S+)\s/)].map((url) => new URL(url));
    const over = async ({ protocol, hostname, port }: URL, t: TestContext) => {
      const sockets: Socket[] = [];
      const proxy = createServer((near) => {
        const far = connect(Number(port), hostname);
        for (const socket of [near, far]) sockets.push(socket.on("error", () => {}));
        near.pipe(far).pipe(near);
      }).listen(0, "127.0.0.1");
      await once(proxy, "listening");
      const name = `silent_${port}`;
      const run = () => (sockets.forEach((socket) => socket.unpipe().pause()), "x".repeat(1 << 20));
      const nats = `${protocol}//127.0.0.1:${(proxy.address() as AddressInfo).port}`;
      const worker = new Worker([tool({ name, effect: "read", attempts: 1, run })], { nats, logger: memoryLogger() });
      t.after(() => worker.stop().finally(() => (proxy.close(), sockets.forEach((socket) => socket.destroy()))));
      await worker.start();
      assert.equal(((await call(api, name)).output as string).length, 1 << 20);
    };
    await Promise.all(servers.map((url) => t.test(url.protocol, (t) => over(url, t))));
  });

  test("calls behind a blocked event loop lose neither their time nor an attempt", async (t) => {
    const script = fileURLToPath(new URL("../support/blocking-worker.mjs", import.meta.url));
    const worker = new Process(process.execPath, [script], { CALLYARD_NATS: orchestrator.nats });
    t.after(() => worker.stop());
    await worker.printed(/(msg=serving[^]*){3}/);
    const queued = await Promise.all([1, 2, 3, 4].map(() => call(api, "block_briefly", { ms: 500 })));
    assert.deepEqual(queued.map((task) => task.output), [1, 1, 1, 1]);

    const blocking = call(api, "block", { ms: 1800 });
    await worker.printed(/began block\n/);
    assert.equal((await call(api, "bystander")).output, "ran");
    assert.equal((await blocking).output, 1);
    assert.equal(await worker.stop("SIGTERM"), 0);
  });
});
