// Completions, and help for the key at the caret. The server knows the schemas and the tools, and this only shows what it says.

const askAfter = 120;

export function offerHints(form, post) {
  const source = form.elements.source;
  const [choices, help] = ["choices", "help"].map((id) => document.getElementById(id));
  const create = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const advice = help.textContent;
  const before = () => source.value.slice(0, source.selectionStart);
  const explain = (key, text) => help.replaceChildren(...(text ? [create("code", { textContent: key }), ` ${text}`] : [advice]));
  let timer;
  let askedFor;

  function insert(typed, text) {
    const quote = before().at(-typed.length - 1);
    const quoted = typed && text.startsWith('"') && `"'`.includes(quote);
    source.focus();
    source.selectionStart -= typed.length + (quoted ? 1 : 0);
    // Unlike setRangeText, this can be undone.
    document.execCommand("insertText", false, text);
  }

  async function ask() {
    const place = before();
    const after = source.value.slice(source.selectionStart).split("\n", 1)[0];
    if (askedFor === place) return;
    const response = await post({ action: "hints", before: place, after }).catch(() => {}); // typing goes on without them
    const hints = response?.ok && (await response.json());
    if (!hints || place !== before()) return;
    askedFor = place;
    explain(hints.key, hints.help);
    choices.replaceChildren(...hints.choices.map((choice) => {
      const button = create("button", { type: "button", className: "small", textContent: choice.label, tabIndex: -1 });
      button.setAttribute("aria-describedby", help.id);
      button.addEventListener("click", () => insert(hints.typed, choice.text));
      for (const type of ["focus", "pointerenter"]) button.addEventListener(type, () => explain(choice.label, choice.help));
      return button;
    }));
    choices.firstChild?.removeAttribute("tabindex");
  }

  function askSoon() {
    if (document.activeElement !== source || askedFor === before()) return;
    askedFor = undefined;
    choices.replaceChildren();
    clearTimeout(timer);
    timer = setTimeout(ask, askAfter);
  }

  // YAML is all indentation, so a new line begins where the last one's content did.
  function keepIndentation(event) {
    if (event.inputType !== "insertLineBreak") return;
    const line = before().slice(before().lastIndexOf("\n") + 1);
    const margin = line.match(/^ *(- +(?=[\w"']+:))?/)[0].length + (/:( [|>]-?)?$/.test(line.trimEnd()) ? 2 : 0);
    if (!margin) return;
    event.preventDefault();
    document.execCommand("insertText", false, `\n${" ".repeat(margin)}`);
  }

  source.addEventListener("beforeinput", keepIndentation);
  for (const type of ["input", "focus", "keyup", "pointerup"]) source.addEventListener(type, askSoon);
  source.addEventListener("keydown", async (event) => {
    if (event.key !== " " || !event.ctrlKey) return;
    event.preventDefault();
    clearTimeout(timer);
    await ask();
    choices.firstChild?.focus();
  });
  choices.addEventListener("keydown", (event) => {
    const { nextSibling: next, previousSibling: previous } = event.target;
    const to = { ArrowRight: next, ArrowDown: next, ArrowLeft: previous, ArrowUp: previous, Escape: source }[event.key];
    if (to !== undefined) event.preventDefault();
    to?.focus();
  });
  // A press must not take the focus, or a phone would put its keyboard away. And that keyboard must not cover the choices.
  choices.addEventListener("mousedown", (event) => event.preventDefault());
  for (const type of ["resize", "scroll"]) {
    visualViewport.addEventListener(type, () => {
      form.querySelector("footer").style.bottom = `${Math.max(0, innerHeight - visualViewport.height - visualViewport.offsetTop)}px`;
    });
  }
  choices.parentElement.hidden = false;
}
