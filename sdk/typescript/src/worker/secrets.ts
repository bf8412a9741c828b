// Keeps a call's secrets out of what a worker says of it.
import { inspect } from "node:util";
import { exactNumber, LosslessNumber } from "../json.js";
import type { FileData } from "./files.js";

// A shorter text occurs by chance, and hiding it would spoil results.
const minTokenLength = 4;

/** Replaces the user's token in each of its spellings, and the secret of any callback URL, which no encoding changes. */
export function hideSecrets(text: string, token: string | undefined): string {
  for (const spelling of tokenSpellings(token)) text = text.replaceAll(spelling, "[secret]");
  return text.replace(/cycb_[0-9a-f]{40}/g, "[secret]");
}

export function hideInJSON(text: string, token: string | undefined): string {
  const hidden = hideSecrets(text, token);
  try {
    if (hidden !== text) JSON.parse(hidden);
    return hidden;
  } catch {
    return JSON.stringify(hidden); // a token of digits stood in a number
  }
}

/** Content that is not text would be spoilt. */
export function hideInFile(file: FileData, token: string | undefined): FileData {
  if (!token) return file;
  const bytes = Buffer.from(file.data);
  const data = bytes.includes(0) ? file.data : new Uint8Array(Buffer.from(hideSecrets(bytes.toString("latin1"), token), "latin1")).buffer;
  return { ...file, name: hideSecrets(file.name, token), data };
}

function tokenSpellings(token = ""): Set<string> {
  if (token.length < minTokenLength) return new Set();
  const once = [...spellingsOf(token), token.replaceAll("/", "\\/"), Buffer.from(token).toString("base64").replace(/=+$/, "")];
  // A result is JSON, whose strings may hold any of those.
  return longestFirst([...once, ...once.map((text) => JSON.stringify(text).slice(1, -1))]);
}

/** Masks, wherever the text quotes them, the values of the arguments that have one of the names, at any depth. */
export function maskSensitive(text: string, args: unknown, names: string[] = []): string {
  let parts = [text];
  for (const spelling of longestFirst(sensitiveValues(args, names, false).flatMap(spellingsOf))) parts = parts.flatMap((part) => part.split(spelling));
  return parts.join("[masked]");
}

/** In this order, a value which holds another is replaced whole. */
function longestFirst(spellings: string[]): Set<string> {
  return new Set(spellings.sort((a, b) => b.length - a.length));
}

function spellingsOf(value: string): string[] {
  return [
    value,
    JSON.stringify(value).slice(1, -1),
    inspect(value, { breakLength: Infinity, maxStringLength: null }).slice(1, -1),
    encodeURIComponent(Buffer.from(value).toString()), // by way of bytes, since half a surrogate pair would throw
    new URLSearchParams({ "": value }).toString().slice(1),
  ];
}

function sensitiveValues(value: unknown, names: string[], hidden: boolean): string[] {
  if (typeof value === "string") return hidden && value !== "" ? [value] : [];
  // The handler may have 19.9 for 19.90.
  if (value instanceof LosslessNumber) return hidden ? [value.toString(), exactNumber(value.value).toString()] : [];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => sensitiveValues(member, names, hidden || names.includes(key)));
}
