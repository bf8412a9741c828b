// All of the client that loads in a browser. Nothing that this imports may import from Node.js.
export { LosslessNumber, parseJSON, stringifyJSON } from "../json.js";
export { Client } from "./client.js";
export type { TokenSource } from "./credential.js";
export { CallyardError, type ErrorCode } from "./errors.js";
export type { DownloadedFile, UploadOptions } from "./files.js";
export type { ClientOptions } from "./settings.js";
export type {
  AgentInfo,
  Decision,
  FileInfo,
  FollowOptions,
  RequestOptions,
  Schemas,
  StartOptions,
  Task,
  TaskEvent,
  TaskRequest,
  ToolInfo,
  UsageTotal,
  UserToken,
  WaitOptions,
} from "./types.js";
