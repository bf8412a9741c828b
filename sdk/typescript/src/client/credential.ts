import { CallyardError } from "./errors.js";

/** Returns a new token for the page's user, usually by asking your backend. */
export type TokenSource = () => Promise<string>;

/** A key, or an end user's token that is fetched when it is first needed and again when it has ended. */
export class Credential {
  readonly #key: string;
  readonly #source?: TokenSource;
  #token?: Promise<string>;

  constructor(key: string, source?: TokenSource) {
    this.#key = key;
    this.#source = source;
  }

  /** Sends a request with it. A 401 has had no effect, so the request is sent once more with a new token. */
  async use<T>(send: (secret: string) => Promise<T>): Promise<T> {
    if (!this.#source) return send(this.#key);
    const token = this.#current(this.#source);
    try {
      return await send(await token);
    } catch (error) {
      if (this.#token === undefined || !(error instanceof CallyardError && error.status === 401)) throw error;
      // Requests that were refused together share one renewal.
      if (this.#token === token) this.#token = undefined;
      return send(await this.#current(this.#source));
    }
  }

  #current(source: TokenSource): Promise<string> {
    return (this.#token ??= checked(source).catch((error: unknown) => {
      this.#token = undefined;
      throw error;
    }));
  }
}

async function checked(source: TokenSource): Promise<string> {
  const token: unknown = await source();
  if (typeof token !== "string" || !/^\S+$/.test(token.trim())) {
    throw new CallyardError("invalid", "the token function must return the token as a string");
  }
  return token.trim();
}
