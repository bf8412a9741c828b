// Shows what the orchestrator has answered to a form, where its person is looking.

import { all } from "./patch.js";

export function showMessage(form, message, kind) {
  const output = form.querySelector("output");
  Object.assign(output, { textContent: message, className: `banner text ${kind}`, hidden: false });
  output.scrollIntoView({ block: "nearest" });
}

// showFaults puts each fault beside its field, and leads to the first.
function showFaults(form, faults) {
  for (const place of all("[data-fault]", form)) {
    place.textContent = faults[place.dataset.fault] ?? "";
    const control = document.getElementById(place.id.replace(/:fault$/, ""));
    if (control) control.ariaInvalid = place.textContent ? "true" : null;
  }
  const first = form.querySelector("[data-fault]:not(:empty)");
  first?.parentElement.querySelector("input:not([type=hidden]), select, textarea")?.focus({ preventScroll: true });
  first?.scrollIntoView({ block: "center" });
}

export async function showAnswer(form, response) {
  if (response.headers.get("Content-Type") !== "application/json") {
    showFaults(form, {});
    return showMessage(form, await response.text(), response.ok ? "good" : "bad");
  }
  const faults = await response.json();
  const count = Object.keys(faults).length;
  showMessage(form, `Nothing was done: ${count === 1 ? "one field needs" : `${count} fields need`} another look.`, "bad");
  showFaults(form, faults);
}
