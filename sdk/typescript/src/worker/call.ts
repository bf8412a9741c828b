/** What a handler knows of the call that it runs. */
export interface Call {
  /** The same in every attempt: use it as the idempotency key. */
  readonly id: string;
  /** Counts from 1. */
  readonly attempt: number;
  readonly tool: string;
  readonly task: string;
  /** The task's end user, if it has one. */
  readonly user?: string;
  /** The task's tenant, if it has one. */
  readonly tenant?: string;
  /** Absent for real work. In an evaluation it names the copy of the data to work on. */
  readonly sandbox?: string;
  /** The URL to which the outcome is posted, if the tool has a `callback`. It is a secret, and printing the call leaves it out. */
  readonly callback?: string;
  /** The user's own, if the tool has a `connection`. It is a secret, and printing the call leaves it out. */
  readonly accessToken?: string;
  /** Aborts when the call is cancelled, or its time is up. */
  readonly signal: AbortSignal;
  /** Tells whoever follows the task how far the call has come. At most one report a second is sent, and that is the latest. */
  readonly progress: (text: string) => void;
  /** The file with this id, for an argument that is a string of the format `callyard-file`. */
  readonly file: (id: string) => File;
}
