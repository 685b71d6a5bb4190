// Offering the model's names and the language's functions for the word that is being typed.

const MOST_OFFERS = 7;
const WORD_BEFORE_THE_CARET = /(?<![\p{L}\p{N}_.'"])[\p{L}_][\p{L}\p{N}_.]*$/u;

function offerElement([word, meaning], isCurrent) {
  const element = Object.assign(document.createElement("li"), { role: "option", ariaSelected: isCurrent });
  const note = Object.assign(document.createElement("span"), { textContent: word.endsWith("(") ? meaning : `  ${meaning}` });
  element.append(word, note);
  return element;
}

export function completing({ root }) {
  const list = Object.assign(document.createElement("ul"), { className: "dk-offers", role: "listbox", hidden: true });
  root.append(list);
  let [words, offers, field, typed, current, hasMoved] = [[], [], null, "", -1, false];

  const show = () => {
    list.hidden = !offers.length;
    list.replaceChildren(...offers.map((offer, at) => offerElement(offer, at === current)));
    if (list.hidden) return;
    field.ariaActiveDescendantElement = list.children[current] ?? null;
    const [own, whole] = [field.getBoundingClientRect(), root.getBoundingClientRect()];
    const fitsBelow = own.bottom + list.offsetHeight < whole.bottom;
    list.style.left = `${own.left - whole.left}px`;
    list.style.top = `${(fitsBelow ? own.bottom : own.top - list.offsetHeight) - whole.top}px`;
  };
  const close = () => {
    offers = [];
    show();
  };
  const accept = (at) => {
    field.setRangeText(offers[at][0], field.selectionStart - typed.length, field.selectionStart, "end");
    field.dispatchEvent(new Event("input", { bubbles: true }));
    close();
  };

  root.addEventListener("input", ({ target, isTrusted }) => {
    if (!target.matches(".code") || !isTrusted) return;
    field = target;
    typed = WORD_BEFORE_THE_CARET.exec(field.value.slice(0, field.selectionStart))?.[0] ?? "";
    const isWhole = !typed || words.some(([word]) => word === typed);
    offers = isWhole ? [] : words.filter(([word]) => word.startsWith(typed)).slice(0, MOST_OFFERS);
    // One letter is often a name that is still to be declared, so Tab must still go to the next field.
    [current, hasMoved] = [typed.length > 1 ? 0 : -1, false];
    show();
  });
  root.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (!offers.length) return;
    if (key === "ArrowDown" || key === "ArrowUp") {
      [current, hasMoved] = [(current + (key === "ArrowDown" ? 1 : offers.length - 1)) % offers.length, true];
      show();
    } else if (current >= 0 && !shiftKey && (key === "Tab" || (key === "Enter" && hasMoved))) accept(current);
    else if (key === "Escape") close();
    else {
      if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) close();
      return;
    }
    event.preventDefault();
  });
  list.addEventListener("mousedown", (event) => {
    event.preventDefault();
    const at = [...list.children].indexOf(event.target.closest("li"));
    if (at >= 0) accept(at);
  });
  root.addEventListener("focusout", close);
  root.addEventListener("click", close);
  return { drawn: ({ completions }) => (words = completions) };
}
