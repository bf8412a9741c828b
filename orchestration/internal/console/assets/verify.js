// Takes a verification from one step to the next, which would otherwise need a press for each.

import { fetchAsViewer } from "./signin.js";

const progress = document.getElementById("progress");
const problem = document.getElementById("problem");
const start = document.getElementById("start");
const stop = document.getElementById("stop");
let stopping = false;

async function step(form) {
  const body = new URLSearchParams(new FormData(form));
  const response = await fetchAsViewer("/audit/verify", { method: "POST", headers: { "X-Requested-With": "console" }, body }).catch(() => {
    throw new Error("The orchestrator did not answer. It is safe to try again.");
  });
  const answer = await response.text();
  if (!response.ok) throw new Error(answer);
  progress.replaceChildren(...new DOMParser().parseFromString(answer, "text/html").getElementById("progress").childNodes);
  return progress.querySelector("form");
}

function setBusy(busy) {
  progress.ariaBusy = busy ? "true" : null;
  stop.hidden = !busy;
  start.hidden = busy;
  (busy ? stop : start).focus();
}

document.getElementById("verification").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (progress.ariaBusy) return;
  let form = event.target;
  if (!progress.contains(form)) progress.replaceChildren();
  problem.hidden = true;
  stopping = false;
  setBusy(true);
  try {
    while (form && !stopping) form = await step(form);
  } catch (error) {
    Object.assign(problem, { textContent: error.message, hidden: false });
  }
  setBusy(false);
});
stop.addEventListener("click", () => (stopping = true));
