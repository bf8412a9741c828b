import type { CallyardError } from "./errors.js";

const firstPause = 500;
const longestPause = 5_000;
/** A caller who is asked to stay away for longer would rather be told. */
const longestRetryAfter = 60_000;

/** The failures of a connection that was never made, so that nothing was sent. */
const neverConnected = new Set(["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "UND_ERR_CONNECT_TIMEOUT"]);

export interface RetryPolicy {
  /** Whether it does no harm to carry the request out twice. */
  repeatable: boolean;
  retries: number;
  /** Until this time, an outage is sat out however many retries that takes. */
  persistUntil?: number;
}

/** Returns how long to pause before the next try, or undefined to give up. */
export function pauseAfter(error: CallyardError, retried: number, policy: RetryPolicy, now: number): number | undefined {
  const { status, code } = error;
  const busy = status === 408 || status === 429 || (status !== undefined && status >= 500);
  if (!(busy || code === "unavailable") || !(policy.repeatable || hadNoEffect(error))) {
    return undefined;
  }
  const backoff = Math.min(firstPause * 2 ** retried, longestPause) * (1 - Math.random() / 4);
  const pause = Math.max(backoff, error.retryAfter ?? 0);
  if (policy.retries === Infinity || now + pause < (policy.persistUntil ?? 0)) {
    return pause;
  }
  // A stranger's 404 is more often a wrong address than an outage.
  const mayPass = busy || status === undefined;
  return mayPass && retried < policy.retries && pause <= longestRetryAfter ? pause : undefined;
}

/** These are about the caller or the load, so they do not say whether an earlier try was carried out. */
export function leavesDoubt(error: CallyardError): boolean {
  return ["overloaded", "unauthenticated", "token_expired", "forbidden"].includes(error.code);
}

export function hadNoEffect(error: CallyardError): boolean {
  return error.status === 429 || neverConnected.has((error.cause as { code?: string } | undefined)?.code ?? "");
}

/** Returns the milliseconds that a Retry-After names, in seconds or as a date. */
export function retryAfter(header: string | null, now: number): number | undefined {
  const wait = /^\d+$/.test(header ?? "") ? Number(header) * 1000 : Date.parse(header ?? "") - now;
  return Number.isNaN(wait) ? undefined : Math.max(wait, 0);
}
