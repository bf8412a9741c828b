// A new key's secret is shown once.

const secret = document.getElementById("secret");
const copy = document.getElementById("copy");

// The history is to have the list of keys here, and not a form that a reload would send again.
history.replaceState(null, "", "/controls/keys");
addEventListener("pagehide", () => secret.replaceChildren("It is no longer shown."));

// Only an https address or the machine's own has a clipboard.
copy.hidden = !navigator.clipboard;
copy.addEventListener("click", async () => {
  await navigator.clipboard.writeText(secret.textContent);
  copy.textContent = "Copied";
});
