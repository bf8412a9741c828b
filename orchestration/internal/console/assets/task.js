// Keeps the end of a conversation in view while it grows, for as long as its reader stays there.

const conversation = document.getElementById("conversation");
const margin = 24;
const slack = 40;
const belowView = () => conversation.getBoundingClientRect().bottom + margin - innerHeight;

let following;
const notePlace = () => (following = belowView() <= slack);

function follow() {
  if (following && belowView() > 0) scrollBy(0, belowView());
}

// A draft that was begun before a question came is refused once, so that it answers nothing unseen.
function takeUpQuestion() {
  const form = document.getElementById("message");
  const question = document.getElementById("purpose")?.dataset.question;
  if (form && (!question || !form.elements.input.value || !form.querySelector("output").hidden)) form.elements.question.value = question;
}

// Sending reloads the page, and the browser would put it back where it was, above what has been added.
conversation.addEventListener("submit", ({ target }) => target.matches("#message") && (history.scrollRestoration = "manual"));
const hasSent = history.scrollRestoration === "manual";
addEventListener("beforeunload", () => document.querySelector("#message[aria-busy]") || (history.scrollRestoration = "auto"));

// A link to a call, as from an argument's origin, is about what is inside it.
function unfoldTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches(".timeline details")) target.open = true;
}
unfoldTarget();
addEventListener("hashchange", unfoldTarget);

notePlace();
following ||= hasSent || (conversation.hasAttribute("data-follow") && !location.hash);
follow();
addEventListener("scroll", notePlace);
addEventListener("resize", notePlace);
// What someone unfolds is what they want to read.
conversation.addEventListener("toggle", notePlace, true);
new MutationObserver(() => {
  follow();
  takeUpQuestion();
}).observe(conversation, { subtree: true, childList: true, characterData: true });

document.addEventListener("keydown", ({ key, target }) => {
  const asking = target.closest(".confirm[open]");
  if (key !== "Escape" || !asking) return;
  asking.open = false;
  asking.querySelector("summary").focus();
});
