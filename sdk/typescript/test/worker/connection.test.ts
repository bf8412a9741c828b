import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect } from "node:util";
import { Accepted, Fail, TokenRefused, tool, type Call } from "../../src/index.js";
import { runTool, type TestCall } from "../../src/testing.js";

// Each escape changes this token, but leaves its start.
const token = 'ya29/a+b"c';
const spellings = [token, encodeURIComponent(token), JSON.stringify(token), token.replace("/", "\\/")].join(" ");

function attempt(run: (call: Call) => unknown, call: TestCall = { accessToken: token }) {
  return runTool(tool({ name: "calendar", connection: "google", run: (_, call) => run(call) }), {}, call);
}

test("the handler has the token, and its call prints without it", async () => {
  const calls: Call[] = [];
  await attempt((call) => calls.push(call));
  await attempt((call) => calls.push(call), {});
  assert.deepEqual(calls.map((call) => call.accessToken), [token, "test-access-token"]);
  assert.doesNotMatch(inspect(calls) + JSON.stringify(calls), /ya29/);
});

test("the token is hidden in all that a handler says", async () => {
  const said = [{ [spellings]: [spellings] }, new Accepted(spellings), new Fail(spellings), new TokenRefused(spellings), new Error(spellings)];
  const attempts = await Promise.all([...said.map((value) => attempt(() => value)), attempt((call) => call.progress(".".repeat(989) + spellings))]);
  const file = (await attempt(() => new File([spellings], token))).value as File;
  for (const text of [...attempts.map((one) => JSON.stringify(one)), file.name, await file.text()]) {
    assert.doesNotMatch(text, /ya29/);
    assert.match(text, /\[secret\]/);
  }
});

test("a token of digits leaves a result that can be read", async () => {
  assert.equal((await attempt(() => [12345678], { accessToken: "12345678" })).value, "[[secret]]");
});

test("a refused token has had no effect", async () => {
  const { outcome, tokenRefused } = await attempt(() => new TokenRefused());
  assert.deepEqual([outcome, tokenRefused], ["no_effect", true]);
});

test("the handler does not run without a token", async () => {
  const { outcome, error, tokenRefused } = await attempt(() => assert.fail("it ran"), { accessToken: undefined });
  assert.deepEqual([outcome, tokenRefused], ["no_effect", undefined]);
  assert.match(error?.message ?? "", /the connection "google"/);
});
