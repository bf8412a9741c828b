// Keeps the banner of the pauses up to date. Its text is announced when it changes, so it is left alone otherwise.

const banner = document.getElementById("pauses");
const askEvery = 10000;

async function update() {
  if (document.hidden) return;
  const response = await fetch("/controls/banner", { headers: { "X-Requested-With": "console" } }).catch(() => undefined);
  if (response?.status === 401) banner.replaceChildren();
  if (!response?.ok) return;
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").body;
  if (fresh.textContent.trim() !== banner.textContent.trim()) banner.replaceChildren(...fresh.children);
}

setInterval(update, askEvery);
document.addEventListener("visibilitychange", update);
