import { download, upload, type DownloadedFile, type UploadOptions } from "./files.js";
import { follow } from "./follow.js";
import type { Answer, Input, Item, ListRoute, Method, OptionalIfEmpty, Query, Route } from "./routes.js";
import { settingsOf, type ClientOptions } from "./settings.js";
import { eachOf, Transport, type Page, type Sending } from "./transport.js";
import type * as api from "./types.js";
import { start, wait } from "./wait.js";

type Filter<Path extends ListRoute> = Query<Path> & api.RequestOptions;
type Each<T> = AsyncGenerator<T, void>;

/**
 * Talks to one orchestrator, or to the load balancer of several. A refusal is thrown as a `CallyardError`.
 * A task that fails is no refusal: it is returned, with its `error`.
 */
export class Client {
  readonly #transport: Transport;

  constructor(options: ClientOptions = {}) {
    this.#transport = new Transport(settingsOf(options));
  }

  /** Starts a conversation. */
  submit(agent: string, input: string, options?: api.BodyOptions<"NewTask", "agent" | "input"> & api.StartOptions): Promise<api.Task> {
    return start(this.#transport, "/v1/tasks", undefined, { ...options, ...{ agent, input } });
  }

  /** Runs one call or playbook with no model. The task's `output` is the result. */
  call(tool: string, args?: object, options?: api.BodyOptions<"NewCall", "tool" | "arguments"> & api.StartOptions): Promise<api.Task> {
    return start(this.#transport, "/v1/calls", undefined, { ...options, ...{ tool, arguments: args } });
  }

  /** Continues a conversation. */
  send(task: string, input: string, options?: api.BodyOptions<"NewMessage", "input"> & api.StartOptions): Promise<api.Task> {
    return start(this.#transport, "/v1/tasks/{id}/messages", task, { ...options, ...{ input } });
  }

  /** Stops work on a task's latest message. */
  cancel(task: string, options: api.StartOptions = {}): Promise<api.Task> {
    return start(this.#transport, "/v1/tasks/{id}/cancel", task, options);
  }

  /** Starts a task that takes back what another has done. */
  undo(task: string, options: api.BodyOptions<"NewUndo"> & api.StartOptions = {}): Promise<api.Task> {
    return start(this.#transport, "/v1/tasks/{id}/undo", task, options);
  }

  /** Returns the task once it is no longer running, or as it is when the time is up. It sits out an outage meanwhile. */
  wait(task: string, options: api.WaitOptions = {}): Promise<api.Task> {
    return wait(this.#transport, task, options);
  }

  task(id: string, options?: api.RequestOptions): Promise<api.Task> {
    return this.fetch("GET", "/v1/tasks/{id}", { ...options, path: { id } });
  }

  /** Yields tasks, newest first. */
  tasks({ signal, retries, ...query }: Filter<"/v1/tasks"> = {}): Each<api.Task> {
    return this.pages("/v1/tasks", { signal, retries, query });
  }

  /** Cancels the matching tasks a page at a time, as the result is read: read it to its end. After an error, a repeat cancels the rest. */
  cancelTasks({ signal, retries, dryRun, ...which }: api.BodyOptions<"CancelTasks"> & api.RequestOptions): Each<api.Schemas["CancelledTask"]> {
    return eachOf((from) => this.fetch("POST", "/v1/cancellations", { signal, retries, body: { dry_run: dryRun, ...which, ...from } }), signal);
  }

  /** Yields the events that a task has so far. */
  events(task: string, { after, view, ...options }: api.FollowOptions = {}): Each<api.TaskEvent> {
    return this.pages("/v1/tasks/{id}/events", { ...options, path: { id: task }, query: { cursor: after, view } });
  }

  /**
   * Yields a task's events, and then new ones as they happen. It resumes a broken stream without missing or repeating any.
   * A later message can continue any task, so it goes on until you leave the loop, the signal aborts or the server refuses.
   */
  follow(task: string, options: api.FollowOptions = {}): Each<api.TaskEvent> {
    return follow(this.#transport, task, options);
  }

  /** Returns the whole result of a call, of which an event may hold only an excerpt. */
  result(task: string, call: string, options?: api.RequestOptions): Promise<unknown> {
    return this.fetch("GET", "/v1/tasks/{id}/calls/{call}/result", { ...options, path: { id: task, call } });
  }

  /** Returns the body that the model was sent for a `model.request` event. */
  prompt(task: string, seq: number, options?: api.RequestOptions): Promise<unknown> {
    return this.fetch("GET", "/v1/tasks/{id}/prompts/{seq}", { ...options, path: { id: task, seq } });
  }

  /** Yields what waits for a person, oldest first. With a `status`, it yields closed requests too. */
  requests({ signal, retries, ...query }: Filter<"/v1/requests"> = {}): Each<api.TaskRequest> {
    return this.pages("/v1/requests", { signal, retries, query });
  }

  request(id: string, options?: api.RequestOptions): Promise<api.TaskRequest> {
    return this.fetch("GET", "/v1/requests/{id}", { ...options, path: { id } });
  }

  /** Approves, rejects, answers, closes or settles a request. If its answer is lost, it is not sent again. */
  decide(request: string, { signal, retries, ...body }: api.Decision & api.RequestOptions): Promise<api.TaskRequest> {
    return this.fetch("POST", "/v1/requests/{id}", { signal, retries, body, path: { id: request } });
  }

  /** Votes for a call. `arguments` replace the call's own. */
  approve(request: string, options?: Pick<api.Decision, "arguments" | "comment"> & api.RequestOptions): Promise<api.TaskRequest> {
    return this.decide(request, { ...options, decision: "approve" });
  }

  /** Refuses a call. The model reads the `comment`. */
  reject(request: string, options?: Pick<api.Decision, "comment"> & api.RequestOptions): Promise<api.TaskRequest> {
    return this.decide(request, { ...options, decision: "reject" });
  }

  /** Answers a question. */
  answer(request: string, answer: string, options?: api.RequestOptions): Promise<api.TaskRequest> {
    return this.decide(request, { ...options, answer });
  }

  /** Mints a short-lived token with which one end user's browser can chat with one agent. `expiresIn` is in milliseconds. */
  userToken(user: string, agent: string, options: api.BodyOptions<"NewUserToken", "user" | "agent"> & api.RequestOptions = {}): Promise<api.UserToken> {
    const { signal, retries, expiresIn, ...rest } = options;
    const body = { ...rest, user, agent, expires_in: expiresIn && Math.ceil(expiresIn / 1000) };
    return this.fetch("POST", "/v1/user-tokens", { signal, retries, body });
  }

  /** Ends the token with that id. The user's other tokens go on. */
  async revokeUserToken(id: string, options?: api.RequestOptions): Promise<void> {
    await this.fetch("DELETE", "/v1/user-tokens/{id}", { ...options, path: { id } });
  }

  /** Yields the tools and playbooks, by name. */
  tools({ signal, retries, ...query }: Filter<"/v1/tools"> = {}): Each<api.ToolInfo> {
    return this.pages("/v1/tools", { signal, retries, query });
  }

  tool(name: string, options?: api.RequestOptions): Promise<api.ToolInfo> {
    return this.fetch("GET", "/v1/tools/{name}", { ...options, path: { name } });
  }

  /** Yields the agents, by name. */
  agents(options?: api.RequestOptions): Each<api.AgentInfo> {
    return this.pages("/v1/agents", options);
  }

  /** Yields the tokens that models have used and their cost, added up `by` agent, model, user, tenant or day. */
  usage({ signal, retries, ...query }: Filter<"/v1/usage"> = {}): Each<api.UsageTotal> {
    return this.pages("/v1/usage", { signal, retries, query });
  }

  /** Stores a file of up to 32 MiB, so that a message or a call can name its id. */
  upload(data: Blob | Uint8Array, options: UploadOptions = {}): Promise<api.FileInfo> {
    return upload(this.#transport, data, options);
  }

  /** Returns a file with its bytes. Its name is the choice of whoever sent it, so do not use that as a path. */
  download(id: string, options: api.RequestOptions = {}): Promise<DownloadedFile> {
    return download(this.#transport, id, options);
  }

  /**
   * Reaches any route, with its own types.
   * @example await client.fetch("DELETE", "/v1/users/{user}", { path: { user: "eu/17" } })
   */
  fetch<M extends Method, Path extends Route<M>>(
    method: M,
    route: Path,
    ...[options]: OptionalIfEmpty<Input<M, Path> & api.KeyOptions>
  ): Promise<Answer<M, Path>> {
    return this.#transport.json(method, route, options as Sending);
  }

  /**
   * Yields every item of any list, and fetches its pages as they are needed.
   * @example for await (const entry of client.pages("/v1/audit", { query: { tool: "refund" } })) console.log(entry)
   */
  pages<Path extends ListRoute>(route: Path, ...[options]: OptionalIfEmpty<Input<"GET", Path> & api.RequestOptions>): Each<Item<Path>> {
    const { query, ...rest } = (options ?? {}) as Sending;
    return eachOf((from) => this.#transport.json<Page<Item<Path>>>("GET", route, { ...rest, query: { ...query, ...from } }), rest.signal);
  }
}
