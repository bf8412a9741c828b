// JSON in which no number is ever rounded.
import { compareNumber, isInteger, isNumber, LosslessNumber, parse } from "lossless-json";

export { LosslessNumber };

/** A `number` if that keeps every digit. Otherwise a `bigint` for an integer, and a `LosslessNumber` for the rest. */
export function exactNumber(text: string): number | bigint | LosslessNumber {
  const value = Number(text);
  if (isInteger(text)) return Number.isSafeInteger(value) ? value : BigInt(text);
  return Number.isFinite(value) && compareNumber(String(value), text) === 0 ? value : new LosslessNumber(text);
}

/** `JSON.parse`, with each number read by `parseNumber`. */
export function parseJSON(text: string, parseNumber: (text: string) => unknown = exactNumber): unknown {
  return parse(text, null, { parseNumber, onDuplicateKey: ({ newValue }) => newValue });
}

// JSON.stringify cannot write raw digits, so they pass through it as a string that no data can guess.
const digitsMark = crypto.getRandomValues(new Uint32Array(4)).join("-");
const markedDigits = new RegExp(`"${digitsMark}([^"]+)"`, "g");

/**
 * `JSON.stringify` that writes a `bigint` and a `LosslessNumber` exactly, a `Map` as an object, a `Set` as a list and
 * bytes as base64. It throws on NaN and the infinities. `replace` sees each value first.
 */
export function stringifyJSON(value: unknown, replace: (value: unknown) => unknown = (value) => value, indent?: number): string {
  const text = JSON.stringify(
    value,
    function (this: Record<string, unknown>, key, converted: unknown) {
      // A Buffer has a toJSON, and so does a bigint in programs that have patched it.
      const given = this[key];
      return writable(replace(given instanceof Uint8Array || typeof given === "bigint" || given instanceof LosslessNumber ? given : converted));
    },
    indent,
  ) as string | undefined;
  return text?.replace(markedDigits, "$1") ?? "null";
}

function writable(value: unknown): unknown {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`JSON has no ${value}`);
  if (typeof value === "bigint" || (value instanceof LosslessNumber && isNumber(value.value))) return digitsMark + value.toString();
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.length).toString("base64");
  if (value instanceof Map) return Object.fromEntries(value);
  if (value instanceof Set) return [...(value as Set<unknown>)];
  return value;
}
