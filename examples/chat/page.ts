// A chat in the browser. It talks to Callyard itself, with a token from server.ts.
import { Client, type TaskEvent } from "callyard/client";

// server.ts fills these in.
declare const SERVER: string, AGENT: string;

const client = new Client({
  server: SERVER,
  token: async () => {
    const response = await fetch("/token", { method: "POST" });
    if (!response.ok) throw new Error("The chat is not available now.");
    return response.text();
  },
});

const log = document.querySelector("#log")!;
const status = document.querySelector("#status")!;
const input = document.querySelector<HTMLInputElement>("#input")!;
const send = document.querySelector<HTMLButtonElement>("#send")!;
const endings: Record<string, string> = { answered: "", approved: "confirmed", rejected: "declined" };

let chat: { task: string; following: AbortController } | undefined;
let streamed: HTMLElement | undefined;

// All that a model, a tool or the user has written goes through textContent, and so stays text.
const create = <Tag extends keyof HTMLElementTagNameMap>(tag: Tag, properties: Partial<HTMLElementTagNameMap[Tag]>): HTMLElementTagNameMap[Tag] =>
  Object.assign(document.createElement(tag), properties);
const say = (className: "user" | "agent" | "note", textContent = ""): HTMLElement => log.appendChild(create("div", { className, textContent }));
const complain = (error: unknown): void => void (status.textContent = error instanceof Error ? error.message : String(error));

function button(textContent: string, decide: () => Promise<unknown>): HTMLElement {
  return create("button", { textContent, onclick: () => void decide().then(() => input.focus(), complain) });
}

function ask({ request, kind, summary, choices = [], link, tool_question: byTool }: TaskEvent<"request.opened">["data"]): void {
  if (!["question", "confirmation", "connection"].includes(kind)) return void say("note", "A colleague is looking at this.");
  const actions = say("agent", summary).appendChild(create("fieldset", { id: request, ariaLabel: "Your answer" }));
  const address = link ?? byTool?.url ?? "";
  if (/^https?:\/\//.test(address)) {
    actions.append(create("a", { href: address, target: "_blank", rel: "noreferrer", textContent: `Open ${new URL(address).host}` }));
  }
  // The next message answers an open question too.
  for (const choice of byTool && !byTool.form ? ["yes"] : choices) actions.append(button(choice, () => client.answer(request, choice)));
  if (byTool?.form) actions.append(`Answer below: ${Object.keys((byTool.form as { properties?: object }).properties ?? {}).join(", ")}`);
  if (kind === "confirmation") actions.append(button("Confirm", () => client.approve(request)));
  if (kind !== "question" || byTool) actions.append(button("Decline", () => client.reject(request)));
}

/** Puts a reply's whole text in place of what was streamed of it. */
function finish(text?: string): void {
  streamed?.remove();
  streamed = undefined;
  if (text) say("agent", text);
}

function show({ type, data }: TaskEvent): void {
  if (type === "message") say("user", data.text);
  if (type === "decision" && data.answer) say("user", data.answer);
  if (type === "text.delta") (streamed ??= Object.assign(say("agent"), { ariaHidden: "true" })).append(data.text); // read out once it is whole
  if (type === "text.withdrawn" || type === "task.failed" || type === "task.cancelled") finish();
  if (type === "model.reply") finish(data.text);
  if (type === "answer") finish(typeof data.output === "string" ? data.output : JSON.stringify(data.output));
  if (type === "request.opened") ask(data);
  if (type === "request.closed") document.getElementById(data.request)?.replaceChildren(endings[data.status] ?? data.status);
  if (type === "task.failed") say("note", data.error.message);
  status.textContent = type === "request.opened" || type.startsWith("task.") ? "" : "Working…";
  log.scrollTop = log.scrollHeight;
}

function open(task?: string): void {
  chat?.following.abort();
  log.replaceChildren();
  status.textContent = "";
  streamed = chat = undefined;
  if (!task) return;
  const { signal } = (chat = { task, following: new AbortController() }).following;
  (async () => {
    for await (const event of client.follow(task, { signal })) show(event);
  })().catch((error: unknown) => signal.aborted || complain(error));
}

/** The text stays in the box until Callyard has it. */
async function submit(text: string): Promise<void> {
  if (chat) await client.send(chat.task, text);
  else open((await client.submit(AGENT, text, { timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone })).id);
  if (input.value === text) input.value = "";
}

function busyWith(work: Promise<unknown>): void {
  send.disabled = true;
  void work.catch(complain).finally(() => (send.disabled = false));
}

document.querySelector("form")!.addEventListener("submit", (event) => {
  event.preventDefault();
  busyWith(submit(input.value));
});
document.querySelector("#new")!.addEventListener("click", () => open());
addEventListener("resize", () => (log.scrollTop = log.scrollHeight)); // as when a phone shows its keyboard
// The newest chat is taken up again after a reload.
busyWith(client.tasks().next().then(({ value }) => open(value?.id)));
