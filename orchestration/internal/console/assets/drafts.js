// Carries what was typed into a page's other forms across the reload that follows a form's success.

import { all } from "./patch.js";

const store = "callyard drafts";
const controls = () => all("form :is(textarea, select, input:not([type=hidden], [type=password], [type=file]))");
const ticks = (control) => control.matches("[type=checkbox], [type=radio]");
const keyOf = (control) => JSON.stringify([control.form.getAttribute("id"), control.form.getAttribute("action"), control.name, ticks(control) && control.value]);

function isTouched(control) {
  if (control.options) return control.selectedIndex !== Math.max(0, [...control.options].findIndex((option) => option.defaultSelected));
  return ticks(control) ? control.checked !== control.defaultChecked : control.value !== control.defaultValue;
}

// keepDrafts also remembers where the first card in view stands, of those that the form is not about.
export function keepDrafts(sent) {
  if (sent.closest("[data-keeps-drafts]")) return;
  const drafts = controls().filter((control) => control.form !== sent && isTouched(control));
  const values = Object.fromEntries(drafts.map((control) => [keyOf(control), ticks(control) ? control.checked : control.value]));
  const unfolded = all("details[id][open]").filter((details) => !sent.contains(details) && !details.contains(sent)).map((details) => details.id);
  const staying = sent.matches("[data-leads-back]") ? all(".card:not(.gone, :has(.choose :checked))") : [];
  const card = staying.find((other) => other.getBoundingClientRect().bottom > 0) ?? staying.at(-1);
  const place = card && { id: card.id, top: card.getBoundingClientRect().top };
  sessionStorage.setItem(store, JSON.stringify({ path: location.pathname, values, unfolded, place }));
}

// They are stored only until the next page, or the one after a page that leads back.
export function restoreDrafts() {
  if (document.querySelector("[data-keeps-drafts]")) return;
  const kept = JSON.parse(sessionStorage.getItem(store));
  sessionStorage.removeItem(store);
  if (kept?.path !== location.pathname) return;
  for (const id of kept.unfolded) document.getElementById(id)?.setAttribute("open", "");
  for (const control of controls().filter((control) => keyOf(control) in kept.values)) {
    control[ticks(control) ? "checked" : "value"] = kept.values[keyOf(control)];
    control.dispatchEvent(new Event("input", { bubbles: true }));
  }
  const card = kept.place && document.getElementById(kept.place.id);
  if (card) scrollBy(0, card.getBoundingClientRect().top - kept.place.top);
}
