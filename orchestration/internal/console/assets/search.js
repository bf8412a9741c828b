// A page of a search ends when its time is up. This asks for the next ones, until the table is full or its reader says stop.

import { fetchAsViewer } from "./signin.js";

const pageSize = 50;
const table = document.querySelector("#list tbody");
const progress = document.getElementById("progress");
const stop = document.getElementById("stop");
const further = () => document.getElementById("further");
const enough = new AbortController();

async function addNextPage() {
  const response = await fetchAsViewer(further().href, { headers: { "X-Requested-With": "console" }, signal: enough.signal });
  if (!response.ok) return enough.abort();
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  table.append(...fresh.querySelectorAll("#list tbody tr"));
  table.parentElement.hidden = !table.rows.length;
  const ending = fresh.getElementById("progress");
  if (table.rows.length) ending.querySelector(".empty")?.remove();
  progress.replaceChildren(...ending.childNodes);
}

stop.addEventListener("click", () => enough.abort());
stop.hidden = false;
while (further() && table.rows.length < pageSize && !enough.signal.aborted) {
  further().hidden = true;
  await addNextPage().catch(() => enough.abort());
}
stop.hidden = true;
further()?.removeAttribute("hidden");
