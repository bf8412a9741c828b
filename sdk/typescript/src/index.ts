export * from "./client/index.js";
export type { Call } from "./worker/call.js";
export type { Logger } from "./worker/log.js";
export type { WorkerOptions } from "./worker/options.js";
export { Accepted, Fail, Retry, TokenRefused } from "./worker/outcomes.js";
export type { CallbackSettings, Effect, PollSettings, ToolSettings } from "./worker/settings.js";
export { tool, type Tool, type ToolOptions } from "./worker/tool.js";
export { Worker } from "./worker/worker.js";
