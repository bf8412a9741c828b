import assert from "node:assert/strict";
import { it } from "node:test";
import { Client } from "../../src/client/index.js";
import { skip, startOrchestrator } from "../support/orchestrator.js";
import { all } from "./support/iterate.js";

const config = `
models: {default: {base_url: "http://127.0.0.1:1", model: never-asked}}
agents: {support: {}}
`;

it("renews an end user's token once it has expired, once for all requests", { skip }, async (t) => {
  const orchestrator = await startOrchestrator(config);
  t.after(() => orchestrator.stop());
  const server = orchestrator.api;
  const backend = new Client({ server });
  const brief = await backend.userToken("ada", "support", { context: { id: 7 }, expiresIn: 1 });
  await assert.rejects(
    async () => {
      for (;;) await all(new Client({ server, key: brief.token }).tasks());
    },
    { code: "token_expired", status: 401 },
  );

  let asked = 0;
  const page = new Client({ server, token: async () => (++asked === 1 ? brief : await backend.userToken("ada", "support")).token });
  assert.deepEqual(await Promise.all([all(page.tasks()), all(page.tasks())]), [[], []]);
  await assert.rejects(all(page.tools()), { code: "forbidden" });
  assert.equal(asked, 2);

  const { id, token } = await backend.userToken("ada", "support");
  await backend.revokeUserToken(id!);
  await assert.rejects(all(new Client({ server, key: token }).tasks()), { code: "unauthenticated" });

  const stuck = new Client({ server, token: () => Promise.resolve(brief.token) });
  await assert.rejects(all(stuck.tasks()), { code: "token_expired" });
});

it("asks again after the token function has failed", async () => {
  const answers = [() => Promise.reject(new Error("signed out")), () => Promise.resolve({ token: "t" } as unknown as string), () => Promise.resolve("t\n")];
  const echo: typeof fetch = (_, init) => Promise.resolve(Response.json({ id: new Headers(init?.headers).get("Authorization") }));
  const client = new Client({ fetch: echo, token: () => answers.shift()!() });
  await assert.rejects(client.task("task_1"), /signed out/);
  await assert.rejects(client.task("task_1"), { code: "invalid" });
  assert.equal((await client.task("task_1")).id, "Bearer t");
  assert.throws(() => new Client({ key: "key", token: () => Promise.resolve("t") }), { code: "invalid" });
});
