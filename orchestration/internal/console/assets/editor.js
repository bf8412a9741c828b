// The editor of definitions: line numbers, faults that lead to their lines, and sending the draft without leaving it.

import { offerHints } from "./hints.js";
import { fetchAsViewer } from "./signin.js";

const form = document.getElementById("editor");
const source = form.elements.source;
const gutter = form.querySelector(".gutter");
const [verdict, review, trial, drawing] = ["verdict", "review", "trial", "drawing"].map((id) => document.getElementById(id));
const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const parse = (html) => new DOMParser().parseFromString(html, "text/html");
const drawAfter = 400;
let saved = false;

function post(fields) {
  const body = new URLSearchParams(fields);
  body.set("csrf", form.elements.csrf.value);
  return fetchAsViewer(form.getAttribute("action"), { method: "POST", headers: { "X-Requested-With": "console" }, body });
}

// The text never scrolls up or down inside its box, so the numbers stay beside their lines.
function number() {
  source.rows = source.value.split("\n").length;
  while (gutter.childElementCount < source.rows) gutter.append(create("div", { textContent: gutter.childElementCount + 1 }));
  while (gutter.childElementCount > source.rows) gutter.lastChild.remove();
}

function select(line) {
  const lines = source.value.split("\n");
  const start = lines.slice(0, line - 1).reduce((length, text) => length + text.length + 1, 0);
  source.focus({ preventScroll: true });
  source.setSelectionRange(start, start + lines[line - 1].length);
  gutter.children[line - 1].scrollIntoView({ block: "center" });
}

function markFaults() {
  for (const mark of gutter.children) mark.className = "";
  const message = verdict.firstChild;
  const parts = message?.textContent.split(/^(Line \d+)(?=: )/m).map((part, at) => {
    const line = Number(part.slice("Line ".length));
    if (at % 2 === 0 || !gutter.children[line - 1]) return part;
    gutter.children[line - 1].className = "faulty";
    return create("button", { type: "button", className: "link", textContent: part, onclick: () => select(line) });
  });
  message?.replaceChildren(...parts);
}

const refuse = (message) => verdict.replaceChildren(create("p", { className: "banner text bad", textContent: message }));

// The answer is the whole page, as someone without this script gets it.
function show(page) {
  for (const region of [verdict, review, trial].filter(Boolean)) region.replaceChildren(...page.getElementById(region.id).childNodes);
  document.querySelector("main > .banner.good")?.remove();
  document.getElementById("status")?.replaceWith(page.getElementById("status"));
  const next = trial?.firstChild ? trial : review.querySelector("button") ? review : verdict;
  if (next !== verdict) next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest" });
}

async function send(button) {
  if (form.ariaBusy) return;
  form.ariaBusy = "true";
  const sent = source.value;
  try {
    const response = await post(new FormData(form, button));
    const next = response.headers.get("Location");
    saved = Boolean(next) && source.value === sent;
    if (next) location.assign(next);
    else if (response.headers.get("Content-Type")?.startsWith("text/html")) show(parse(await response.text()));
    else refuse(await response.text());
  } catch {
    refuse("The orchestrator did not answer. Your text is kept, and it is safe to try again.");
  }
  markFaults();
  form.ariaBusy = null;
}

let drawTimer;

// While the text cannot be read, the last drawing stays, in outline.
async function draw() {
  const drawn = source.value;
  const response = await post({ action: "draw", source: drawn });
  const page = parse(response.ok ? await response.text() : "");
  const steps = page.querySelector(".steps");
  if (drawn !== source.value) return;
  drawing.classList.toggle("outdated", !steps);
  if (!steps) return;
  drawing.replaceChildren(steps);
  // A dry run's data follows the draft, until somebody has typed into it.
  form.elements.given.defaultValue = page.querySelector("textarea").value;
}

source.addEventListener("input", () => {
  number();
  // What a colleague has changed stays, to be copied from. Only the leave to save is for the earlier text.
  if (review.querySelector(".missed")) review.querySelector(".actions")?.remove();
  else review.replaceChildren();
  verdict.querySelector(".good")?.remove();
  clearTimeout(drawTimer);
  if (drawing) drawTimer = setTimeout(() => draw().catch(() => drawing.classList.add("outdated")), drawAfter);
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(event.submitter);
});
addEventListener("beforeunload", (event) => {
  if (!saved && (source.value !== source.defaultValue || form.hasAttribute("data-unsaved"))) event.preventDefault();
});
number();
markFaults();
offerHints(form, post);
