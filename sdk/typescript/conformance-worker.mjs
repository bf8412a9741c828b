// The worker that docs/conformance.md describes. After `npm run build`:
//
//     callyard conformance -- node conformance-worker.mjs
import { appendFileSync, existsSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { Accepted, Fail, LosslessNumber, Retry, TokenRefused, tool, Worker } from "callyard";
import { z } from "zod";

const actions = {
  repeat: ({ text, count }) => text.repeat(count),
  numbers: ({ integer, decimal }) => ({ integer, decimal }),
  call: (_, { id, attempt, task, user, tenant }) => ({ id, attempt, task, user, tenant }),
  copy: ({ file }) => ({ file: new File([file], file.name, { type: file.type }) }),
  fail({ text }) {
    throw new Fail(text);
  },
  retry({ text, count }) {
    throw new Retry(text, { afterMs: count });
  },
  crash({ text }) {
    throw new Error(text);
  },
  token: (_, { accessToken }) => [...accessToken].reverse().join(""),
  refuse() {
    throw new TokenRefused();
  },
  accept: (_, { callback }) => new Accepted({ callback }),
  async wait({ text, until }, { progress, signal }) {
    progress(text);
    while (!existsSync(until)) await setTimeout(20, undefined, { signal });
    return text;
  },
  block({ text, until }) {
    while (!existsSync(until)) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
    return text;
  },
  burn({ text, until }) {
    while (!existsSync(until));
    return text;
  },
};

const conformance = tool({
  name: "conformance.tool/ü",
  description: "Does what the conformance suite asks.",
  callback: {},
  connection: "conformance",
  input: z.object({
    do: z.enum(Object.keys(actions)),
    text: z.string().default(""),
    until: z.string().default(""),
    count: z.int().default(0),
    integer: z.bigint().optional(),
    decimal: z.instanceof(LosslessNumber).optional(),
    file: z.file().optional(),
  }),
  run(args, call) {
    appendFileSync(process.env.CALLYARD_CONFORMANCE_LOG, `${call.id}\n`);
    return actions[args.do](args, call);
  },
});

await new Worker([conformance]).run();
