// Serves one tool. Each has its own slots, so a backlog on one tool delays no other.
import { randomUUID } from "node:crypto";
import type { Msg } from "@nats-io/transport-node";
import { deferred, within } from "../deferred.js";
import type { ServedTool } from "../messages.js";
import { notBegun, type Claim, type Started } from "../protocol.js";
import { Attempt, type Grant } from "./attempt.js";
import type { Handlers } from "./handlers.js";
import { parseObject, ToolLink, until, type Link, type OnFailure } from "./link.js";
import { Registration } from "./registration.js";
import { blockedAfterMs, graceMs, pause, resendAfterMs, retryPauseMs } from "./timing.js";

export class Runner {
  readonly registration: Registration;
  private readonly link: ToolLink;
  private readonly pending = new Set<Promise<unknown>>();
  /** Resolves when a slot is freed, or the worker drains. */
  private changed = deferred();
  /**
   * Whether the handler has shown that it leaves its thread free. Until then calls are taken one by one, or those
   * behind a blocking one would use up their time here, while another worker could run them.
   */
  private yields = false;

  constructor(
    private readonly tool: ServedTool,
    worker: string,
    private freeSlots: number,
    link: Link,
    private readonly handlers: Handlers,
  ) {
    this.link = new ToolLink(link, tool.name);
    this.registration = new Registration(tool, worker, this.link, handlers);
  }

  /** Resolves once the worker drains, and the calls in hand have been reported. */
  async serve(): Promise<void> {
    const { draining } = this.handlers;
    draining.addEventListener("abort", () => this.changed.resolve());
    this.track(this.registration.keep());
    while (!draining.aborted) {
      if (this.freeSlots === 0) await this.nextChange();
      else if (this.handlers.blocked) await this.handlers.free();
      else await this.pullOne();
    }
    while (this.pending.size > 0) await Promise.all(this.pending);
  }

  private async pullOne(): Promise<void> {
    const offer = await this.link.pull(this.handlers.draining);
    if (!offer) return;
    this.freeSlots--;
    const taking = this.take(offer);
    // Starts overlap, unless the tool has a limit: its calls go one by one, in their order.
    if (this.tool.limited || !this.yields) await taking;
    else this.track(taking);
  }

  private async take(offer: Msg): Promise<void> {
    // From here on, so that a call of ours which ends during the start cuts short the wait at a limit.
    if (this.tool.limited) this.changed = deferred();
    const attempt = await this.claim(offer);
    if (!attempt) return this.freeSlot();
    this.track(attempt.run().finally(() => this.freeSlot()));
    const measured = attempt.heldThreadMs.then((ms) => (this.yields = ms < blockedAfterMs));
    if (!this.yields) await measured;
  }

  /** An answer to the offer that is lost only brings a redelivery, which `start` answers with skip. */
  private async claim(offer: Msg): Promise<Attempt | undefined> {
    const { call, attempt } = parseObject<Claim>(offer.string());
    if (typeof call !== "string" || typeof attempt !== "number") {
      this.handlers.log.error("dropping a malformed offer", { tool: this.tool.name });
      return void offer.respond("+TERM");
    }
    // A call that could not begin now is left to other workers, and has lost no attempt.
    if (!(await within(2 * blockedAfterMs, this.handlers.free())) || this.handlers.draining.aborted) return void offer.respond("-NAK");

    const claim = { call, attempt, token: randomUUID() };
    const asked = Date.now();
    const grant = await this.start(claim).catch(() => undefined);
    if (grant?.started.action === "run") {
      offer.respond("+ACK");
      const traceparent = offer.headers?.get("traceparent");
      return new Attempt(claim, grant as Grant, traceparent, () => this.start(claim), this.link, this.handlers);
    }
    if (!grant || Date.now() - asked >= resendAfterMs) {
      // An earlier copy may have been granted, and its answer lost. Say that nothing ran.
      this.track(this.link.ask("finish", { ...claim, ...notBegun() }, this.untilDrained()).catch(() => {}));
    }
    await this.decline(offer, grant?.started);
    return undefined;
  }

  /** Says run only while most of the lease is left: a worker that was frozen must not begin what has since been given up. */
  private async start(claim: Claim): Promise<Grant<Started>> {
    const onFailure = this.untilDrained();
    for (;;) {
      const asked = Date.now();
      const { worker, version } = this.registration;
      const { ok: started, text } = await this.link.ask<Started>("start", { ...claim, worker, version, sandboxes: true }, onFailure);
      const beginBy = started.action === "run" ? asked + started.lease_ms / 2 : Infinity;
      if (Date.now() < beginBy) return { started, text, beginBy };
    }
  }

  private async decline(offer: Msg, started?: Started): Promise<void> {
    const later = started?.action === "later" ? started : undefined;
    if (started?.action === "skip") {
      offer.respond("+ACK");
    } else if (later?.busy) {
      // The offer keeps its place at the head of the queue, and this worker waits instead. The limit may be its own call.
      offer.respond("-NAK");
      const { draining } = this.handlers;
      const delayMs = later.delay_ms ?? retryPauseMs;
      await (this.tool.limited && !draining.aborted ? within(delayMs, this.changed.promise) : pause(delayMs, draining));
    } else {
      offer.respond(`-NAK {"delay":${Math.max(later?.delay_ms ?? 0, retryPauseMs) * 1e6}}`);
    }
  }

  /** A request goes on for a little while after the worker has begun to drain. */
  private untilDrained(): OnFailure {
    let last = Infinity;
    return until(() => {
      if (this.handlers.draining.aborted) last = Math.min(last, Date.now() + graceMs - resendAfterMs);
      return Date.now() >= last;
    });
  }

  private nextChange(): Promise<void> {
    this.changed = deferred();
    return this.changed.promise;
  }

  private freeSlot(): void {
    this.freeSlots++;
    this.changed.resolve();
  }

  private track(work: Promise<unknown>): void {
    this.pending.add(work);
    void work.finally(() => this.pending.delete(work));
  }
}
