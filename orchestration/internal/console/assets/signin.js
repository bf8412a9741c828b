// Keeps what has been typed when a sign-in ends. The person signs in again in another tab, and this page goes on.

const checkEvery = 20000;
const checkWhileOutEvery = 2000;
const statusPage = "/sign-in/done";

const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
const typedInto = new Set();

// Whose page this is. There is nobody where there is no authentication, or before signing in.
let owner = document.querySelector("meta[name=person]")?.content;
let notice;
let checked = Date.now();

const isOut = () => notice?.matches(".warn");

function nameOf(person) {
  const { name, tenant } = Object.fromEntries(new URLSearchParams(person));
  return tenant ? `${name} · ${tenant}` : name;
}

function tell(tone, message, ...actions) {
  if (notice?.firstChild.textContent === message) return;
  notice?.remove();
  notice = create("aside", { id: "signed-out", className: `banner ${tone}`, ariaLabel: "Your sign-in" });
  notice.append(create("p", { role: "alert", textContent: message }), ...actions);
  document.querySelector("main").before(notice);
}

const signInLink = () => create("a", { className: "button primary", href: `/sign-in?next=${statusPage}`, target: "_blank", textContent: "Sign in again" });

function goOnAs(person, csrf) {
  owner = person;
  for (const token of document.querySelectorAll("input[name=csrf]")) token.value = csrf;
  if (!isOut()) return;
  tell("good", `You are signed in as ${nameOf(person)}. Nothing was sent meanwhile, so go on where you were.`);
  for (const refusal of document.querySelectorAll(".banner.bad")) refusal.hidden ||= refusal.textContent.startsWith("You are signed out");
}

// Somebody else's token never gets into a form unasked, so they cannot send the owner's draft by accident.
function meetStranger(person, csrf) {
  const takeOver = create("button", { type: "button", textContent: `Go on as ${nameOf(person)}` });
  takeOver.addEventListener("click", () => {
    goOnAs(person, csrf);
    document.querySelector(".account span")?.replaceChildren(nameOf(person));
  });
  tell("warn", `This page was opened by ${nameOf(owner)}, but ${nameOf(person)} is signed in now. Nothing on it is sent until you choose.`, signInLink(), takeOver);
}

/** Is fetch for the page's owner. While they are signed out, or somebody else is signed in, the answer is 401. */
export async function fetchAsViewer(address, options) {
  const response = await fetch(address, options);
  const person = response.headers.get("Callyard-Person");
  const csrf = response.headers.get("Callyard-Csrf");
  if (owner && response.status === 401) {
    tell("warn", "Your sign-in has ended. What you typed stays on this page while you sign in again in a new tab.", signInLink());
  }
  if (!owner || !person) return response;
  if (person !== owner) {
    meetStranger(person, csrf);
    return new Response(`You are signed out; ${nameOf(person)} is signed in here now.`, { status: 401 });
  }
  const sent = options?.body?.get?.("csrf");
  if (sent) notice = notice?.remove();
  goOnAs(person, csrf);
  if (!sent || sent === csrf) return response;
  // They had signed in again before they pressed, so only the token was old.
  options.body.set("csrf", csrf);
  return fetch(address, options);
}

/** Says that a refusal is only for the sign-in, and that emptying the live parts of the page would lose what was typed. */
export function keepsDraft(response) {
  return response.status === 401 && [...typedInto].some((field) => field.isConnected && field.value && field.closest("[data-live]"));
}

function check(after) {
  if (!owner || document.hidden || Date.now() - checked < after) return;
  checked = Date.now();
  fetchAsViewer(statusPage, { method: "HEAD", headers: { "X-Requested-With": "console" } }).catch(() => {}); // an outage is no sign-out
}

document.addEventListener("input", ({ target }) => typedInto.add(target), { capture: true });
document.addEventListener("visibilitychange", () => typedInto.size && check(0));
setInterval(() => (isOut() ? check(0) : typedInto.size && check(checkEvery)), checkWhileOutEvery);
