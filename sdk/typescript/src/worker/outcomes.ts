/** Throw it to end the call, and tell the model why. The call is not tried again. */
export class Fail extends Error {
  override readonly name = "Fail";
}

/**
 * Throw it to say that the attempt had no effect, so that even a `write` may be tried again: after the back-off or
 * `afterMs`, whichever is longer. If no attempts are left, the model is told the message.
 */
export class Retry extends Error {
  override readonly name = "Retry";
  readonly afterMs: number;

  constructor(message: string, options: ErrorOptions & { afterMs?: number } = {}) {
    super(message, options);
    this.afterMs = options.afterMs ?? 0;
  }
}

/**
 * Throw it to say that the service did not take the call's `accessToken`, and that the attempt had no effect. Callyard
 * then refreshes the token or asks the user again, and the same call goes on.
 */
export class TokenRefused extends Error {
  override readonly name = "TokenRefused";

  constructor(message = "The service did not take the user's token.", options?: ErrorOptions) {
    super(message, options);
  }
}

/**
 * Return it to say that the work has been taken on and is not done, which frees the worker. The response is what a
 * callback's `key` and `poll.args` read. For a tool with no `callback` it is the result, and the model is told that
 * the call was only accepted.
 */
export class Accepted {
  constructor(readonly response?: unknown) {}
}

/** The arguments have passed the orchestrator, but not the tool's own schema. The handler has not run. */
export class InvalidArguments extends Error {}
