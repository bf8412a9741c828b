// Counts the requests that are ticked, and ticks them all.

import { all } from "./patch.js";

const boxes = () => all('input[form="several"]');
const selectAll = document.getElementById("select-all");

function count() {
  const ticked = boxes().filter((box) => box.checked).length;
  const words = `${ticked} selected`;
  const status = document.getElementById("selected");
  if (status.textContent !== words) status.textContent = words;
  selectAll.textContent = ticked === boxes().length ? "Select none" : "Select all";
}

selectAll.addEventListener("click", () => {
  const tick = boxes().some((box) => !box.checked);
  for (const box of boxes()) box.checked = tick;
  count();
});
selectAll.hidden = false;
document.addEventListener("change", count);
document.addEventListener("refreshed", count);
count();
