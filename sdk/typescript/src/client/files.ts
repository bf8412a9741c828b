import { CallyardError } from "./errors.js";
import { bytesOf } from "./exchange.js";
import { address } from "./routes.js";
import type { Transport } from "./transport.js";
import type { FileInfo, RequestOptions } from "./types.js";

const mebibyte = 1 << 20;
const largestFile = 32 * mebibyte;
/** What the server allows an upload. */
const timePerMebibyte = 30_000;

export interface UploadOptions extends RequestOptions {
  /** The default is the name of a `File`. */
  name?: string;
  /** The default is the type of a `Blob`. Without one, the orchestrator tells it from the bytes. */
  contentType?: string;
  /** That of the task which is to take it. The default is the key's. */
  tenant?: string;
}

export type DownloadedFile = FileInfo & { data: Uint8Array };

export async function upload(transport: Transport, data: Blob | Uint8Array, options: UploadOptions): Promise<FileInfo> {
  // A Blob would take a path, or any other object, for text.
  if (!(data instanceof Blob || data instanceof Uint8Array)) {
    throw new CallyardError("invalid", "upload takes a file's bytes, as a Blob or a Uint8Array");
  }
  const body = data instanceof Blob ? data : new Blob([new Uint8Array(data)]);
  // A server that refuses early may close the connection before its reason is read.
  if (body.size > largestFile) {
    throw new CallyardError("too_large", `a file may have ${largestFile / mebibyte} MiB, and this has ${body.size} bytes`);
  }
  const { name = (body as { name?: string }).name, contentType, tenant, signal, retries } = options;
  const headers: Record<string, string> = contentType ? { "Content-Type": contentType } : {};
  const request = { method: "POST", address: address("/v1/files", {}, { name, tenant }), headers, body, signal, retries };
  // A second copy does no harm: a file that no task takes is removed.
  return transport.send({ ...request, repeatable: true, grace: (body.size / mebibyte) * timePerMebibyte }, transport.readJSON<FileInfo>);
}

export async function download(transport: Transport, id: string, { signal, retries }: RequestOptions): Promise<DownloadedFile> {
  const request = { method: "GET", address: address("/v1/files/{id}", { id }), signal, retries, repeatable: true };
  return transport.send(request, async (incoming) => {
    const { headers } = incoming.response;
    const data = Buffer.from((await bytesOf(incoming)).buffer); // no browser gets this far, since its token reads no files
    const sha256 = Buffer.from(await crypto.subtle.digest("SHA-256", data)).toString("hex");
    const name = nameIn(headers.get("Content-Disposition") ?? "");
    return { id, name, content_type: headers.get("Content-Type") ?? "", size: data.length, sha256, data };
  });
}

/** The server writes a name in one of three forms: percent-encoded, quoted or bare. */
function nameIn(disposition: string): string {
  const [, encoded, quoted, bare = ""] = /; filename(?:\*=utf-8''(.*)|="(.*)"|=(.*))$/.exec(disposition) ?? [];
  return encoded ? decodeURIComponent(encoded) : (quoted?.replace(/\\(.)/g, "$1") ?? bare);
}
