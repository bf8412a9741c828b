/** Why a request was refused. A later server may add codes. */
export type ErrorCode =
  | "invalid"
  | "invalid_arguments"
  | "unknown_agent"
  | "unknown_tool"
  | "not_found"
  | "conflict"
  | "request_closed"
  | "still_running"
  | "idempotency_mismatch"
  | "too_large"
  | "overloaded"
  | "unauthenticated"
  | "token_expired"
  | "forbidden"
  | "denied"
  | "unavailable"
  | (string & {});

/** A refusal. If Callyard could not be reached, or something else has answered, the code is `unavailable`. */
export class CallyardError extends Error {
  override readonly name = "CallyardError";
  /** The HTTP status, if there was an answer. */
  readonly status?: number;
  /** How many milliseconds the answer's Retry-After has asked for. */
  readonly retryAfter?: number;
  /** The key that the request was sent with. A repeat with it runs nothing twice. */
  idempotencyKey?: string;
  /** The id of the task, if it was waiting for one that has failed. The task itself goes on. */
  task?: string;

  constructor(
    readonly code: ErrorCode,
    readonly detail: string,
    { status, retryAfter, ...options }: ErrorOptions & { status?: number; retryAfter?: number } = {},
  ) {
    super(detail, options);
    this.status = status;
    this.retryAfter = retryAfter;
  }
}
