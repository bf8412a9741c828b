import type { TaskEvent } from "./types.js";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

/** How far a follower has come: in the events, and in the text of a model request. */
export class Position {
  #request = 0;
  #heard = 0;

  constructor(public after: number) {}

  /** Returns what is news in an event. A new connection repeats the text so far, and that is cut from its deltas. */
  advance(event: TaskEvent): TaskEvent | undefined {
    if (event.type !== "text.delta") {
      this.after = Math.max(this.after, event.seq ?? 0);
      return event;
    }
    const { request, offset, text } = event.data;
    if (request !== this.#request) {
      [this.#request, this.#heard] = [request, 0];
    }
    const known = Math.max(this.#heard - offset, 0);
    const news = new TextEncoder().encode(text).subarray(known); // offsets count bytes of UTF-8
    this.#heard += news.length;
    return news.length > 0 ? { ...event, data: { ...event.data, offset: offset + known, text: decoder.decode(news) } } : undefined;
  }
}
