// Keys, clicks and taps. A key press clicks the visible element whose `data-key` names it, on any keyboard layout.
// Three rules keep slips from deciding anything:
// - Just after the page has changed, nothing that has `data-decides` can be clicked: that is the rest of a double click.
// - While an element with `data-form` is open, no key acts outside it.
// - A key that types one option's letter never chooses another option, nor anything else that has `data-chooses`.

import { $, LETTERS, SCRIPT } from "./common.js";

const SETTLE_MS = 400;
const TYPED_IN = "textarea, select, input:not([type=radio], [type=checkbox])";
let settling;

// Call this whenever something else may have moved under the pointer.
export function settle(extraMs = 0) {
  clearTimeout(settling);
  document.body.toggleAttribute("data-settling", true);
  settling = setTimeout(() => document.body.removeAttribute("data-settling"), SETTLE_MS + extraMs);
}

function guardClick(event) {
  // A key press in an open form was aimed at that form.
  const isAimed = !event.detail && event.target.closest("[data-form]");
  if (document.body.hasAttribute("data-settling") && event.target.closest("[data-decides]") && !isAimed) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
  // A clicked button that kept the focus would take the next Enter for itself.
  if (event.detail) event.target.closest("button, summary")?.blur();
}

// Urdu and Cyrillic layouts type other letters, and the Kazakh one has letters on its digit row, so those keys
// are named by where they sit. A Latin letter is taken at its word, since AZERTY moves them.
function nameKey(event) {
  if (/^[a-z]$/i.test(event.key)) return event.key.toUpperCase();
  if (/^(Arrow|Enter|Escape|Backspace|Tab|Home|End|Page|Delete|Insert|Clear)/.test(event.key)) return event.key;
  return /^(?:Key|Digit|Numpad)(\w)$/.exec(event.code)?.[1] ?? event.key;
}

// On a Russian layout, the key in the place of D types "В": the third letter of А Б В Г, and a twin of the Latin B.
function isUnclear(event, key) {
  const place = Math.max(LETTERS.indexOf(key), "12345".indexOf(key));
  return SCRIPT.labels[event.key.toLowerCase()]?.some((named) => named !== place) ?? false;
}

function findOpenForm() {
  const forms = [...document.querySelectorAll("[data-form]")].filter((form) => form.open ?? form.getClientRects().length);
  return $("dialog[open]") ?? forms.find((form) => form.contains(document.activeElement)) ?? forms[0];
}

function pressInForm(form, key, event, intercept) {
  if (key === "Escape") return form.matches("details") ? closeDetails(form) : form.querySelector("[data-cancel]").click();
  if (intercept(form, key, event)) return event.preventDefault();
  if (event.target.matches(TYPED_IN) || (key === "Enter" && !event.repeat)) return;
  if (event.key === " " && event.target.matches("button, summary, input:not(:checked)")) return;
  if (key === "Enter") return event.preventDefault();
  // The letter goes into the form's first field, where the person means it to go.
  if (event.key.length === 1) form.querySelector(TYPED_IN)?.focus();
}

function closeDetails(details) {
  document.activeElement?.blur();
  details.open = false;
}

// `inForm` sees each press in an open form first, and returns true if it has dealt with it.
export function bindInput({ inForm = () => false, onUnclear }) {
  document.addEventListener("click", guardClick, true);
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.isComposing || !event.key) return;
    const key = nameKey(event);
    const modified = event.ctrlKey || event.metaKey;
    const form = findOpenForm();
    if (modified && key === "Enter" && !event.repeat) return (form ?? event.target).closest("form")?.requestSubmit();
    if (modified) return;
    if (form) return pressInForm(form, key, event, inForm);
    if (event.target.matches(TYPED_IN)) return;
    if (key === "Enter" && event.target.matches(":is(a, button, summary):focus-visible")) return;
    const target = [...document.querySelectorAll("[data-key]")].find(
      (element) => element.dataset.key.split(" ").includes(key) && element.getClientRects().length,
    );
    if (!target) return;
    event.preventDefault();
    if (target.matches("[data-chooses]") && isUnclear(event, key)) return onUnclear(event.key.toUpperCase());
    // A key that is held down must not answer one question after another.
    if (!event.repeat) target.click();
  });
  settle();
}
