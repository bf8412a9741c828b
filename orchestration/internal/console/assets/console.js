// Every page works without this script. It keeps them up to date, sends forms in place, and adds keys.

import { showAnswer, showMessage } from "./answer.js";
import { tooSoon } from "./cover.js";
import { keepDrafts, restoreDrafts } from "./drafts.js";
import { all, patch } from "./patch.js";
import { fetchAsViewer, keepsDraft } from "./signin.js";

const byScript = { "X-Requested-With": "console" };
const pollEvery = 5000;
const pollAlwaysEvery = 30000;
const pauseBetweenRefreshes = 200;

function showLocalTimes(root) {
  for (const time of all("time.clock", root)) {
    const at = new Date(time.dateTime);
    const today = at.toDateString() === new Date().toDateString();
    time.textContent = at.toLocaleString([], { dateStyle: today ? undefined : "medium", timeStyle: "medium" });
  }
}

function warn(message) {
  const banner = document.getElementById("connection");
  banner.textContent = message;
  banner.hidden = !message;
}

// A page that may no longer be read would not hear of an erasure, so it keeps nothing.
function forget() {
  for (const region of all("[data-live]")) region.replaceChildren();
  document.title = "Callyard";
  liveText = noText;
}

async function load() {
  const response = await fetchAsViewer(location.href, { headers: byScript });
  if ([401, 403, 404].includes(response.status) && !keepsDraft(response)) forget();
  if (!response.ok) return warn(await response.text());
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  const following = scrollY > 0 && innerHeight + scrollY >= document.body.scrollHeight - 40;
  showLocalTimes(fresh);
  for (const region of all("[data-live]")) patch(region, fresh.getElementById(region.id));
  document.title = fresh.title;
  if (document.querySelector("[data-erased]")) liveText = noText;
  showLiveText();
  warn("");
  document.dispatchEvent(new Event("refreshed"));
  if (following && streamed) scrollTo(0, document.body.scrollHeight);
}

let loading;
let stale = false;

function refresh() {
  stale = true;
  return (loading ??= loadWhileStale());
}

async function loadWhileStale() {
  while (stale) {
    stale = false;
    await load().catch(() => warn("The orchestrator does not answer, so this page may be out of date."));
    await new Promise((done) => setTimeout(done, pauseBetweenRefreshes));
  }
  loading = undefined;
}

const streamed = document.querySelector("[data-stream]");
let stream;
const noText = { request: 0, text: "" };
let liveText = noText;

function showLiveText() {
  const place = document.getElementById(`text-${liveText.request}`);
  if (place) place.textContent = liveText.text;
}

// A hidden tab gives its connection up, since a browser has only six for a host.
function listen() {
  stream?.close();
  if (!streamed || document.hidden) return;
  stream = new EventSource(streamed.dataset.stream);
  stream.addEventListener("changed", refresh);
  stream.addEventListener("text", ({ data }) => {
    const delta = JSON.parse(data);
    liveText = { request: delta.request, text: (delta.offset ? liveText.text : "") + delta.text };
    showLiveText();
  });
  stream.addEventListener("error", () => stream.close());
}

function tick() {
  if (document.hidden) return;
  const broken = stream?.readyState === EventSource.CLOSED;
  if (broken) listen();
  if (broken || !document.getElementById("connection").hidden || document.querySelector("[data-poll], #cancel, .card")) refresh();
}

// goOn follows a form's success. A form with data-in-place only brings its page up to date.
async function goOn(form, next) {
  if (next.pathname !== location.pathname) return location.assign(next);
  if (!form.hasAttribute("data-in-place")) {
    keepDrafts(form);
    return next.search === location.search && !next.hash ? location.reload() : location.assign(next);
  }
  if (next.search) history.replaceState(null, "", next.search);
  form.closest("[data-item]")?.focus({ preventScroll: true });
  await refresh();
  form.reset();
  for (const details of all("details", form)) details.open = false;
  form.querySelector("output").hidden = true;
  form.ariaBusy = null;
  document.dispatchEvent(new Event("sent"));
}

// Sending in place leaves what was typed where it is if the answer is a refusal.
async function send(form, button) {
  if (form.ariaBusy) return;
  if (tooSoon(form)) return showMessage(form, "This has only just appeared or moved. Look at it, and press again.", "warn");
  form.ariaBusy = "true";
  try {
    const body = new URLSearchParams(new FormData(form, button));
    const response = await fetchAsViewer(button?.getAttribute("formaction") ?? form.getAttribute("action"), { method: "POST", headers: byScript, body });
    const next = response.headers.get("Location");
    if (next) return await goOn(form, new URL(next, location.href));
    await showAnswer(form, response);
    form.dispatchEvent(new Event("answered"));
  } catch {
    showMessage(form, "The orchestrator did not answer. It is safe to try again.", "bad");
  }
  form.ariaBusy = null;
}

// A key only ever moves the focus; deciding takes a press of the button itself.
function onKey(event) {
  const sends = event.key === "Enter" && (event.ctrlKey || event.metaKey || event.target.matches("button"));
  if (sends && event.repeat) return event.preventDefault();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.matches("[data-send]")) {
    return event.target.form.requestSubmit();
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea, select")) return;
  const step = { j: 1, k: -1 }[event.key];
  if (step) {
    const items = all("[data-item], .card:focus-within");
    const at = items.indexOf(document.activeElement.closest("[data-item], .card"));
    items[Math.max(0, at + step)]?.focus();
  }
}

document.addEventListener("keydown", onKey);
document.addEventListener("submit", (event) => {
  if (event.target.querySelector("output")) {
    event.preventDefault();
    send(event.target, event.submitter);
  } else if (event.target.matches("[data-leads-back]")) {
    keepDrafts(event.target);
  }
});
document.addEventListener("visibilitychange", () => {
  listen();
  tick();
});
for (const field of all("[data-zone]")) field.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
restoreDrafts();
showLocalTimes(document);
listen();
setInterval(tick, pollEvery);
// A hidden tab still shows its title, and a task that retention deletes sends no event.
if (document.querySelector("[data-live]")) setInterval(refresh, pollAlwaysEvery);
