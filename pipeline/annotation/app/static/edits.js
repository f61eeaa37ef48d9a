// The fields of an Edit form, which are named `question`, `subdomain` and `A` to `E`.
// They hold invisible direction marks while they are shown, and never give those marks out.

import { LETTERS, make } from "./common.js";
import { addMarks, showText, stripMarks } from "./text.js";

const PREVIEW_DELAY_MS = 300;
const MAY_HOLD_LATEX = /[$\\{]/;
const isMark = (character) => character !== undefined && !stripMarks(character);

export const readField = (field) => stripMarks(field.value);

export function fillField(field, text) {
  field.value = field.matches("textarea") ? addMarks(text) : text;
  field.setCustomValidity("");
  if (field.preview) drawPreview(field);
}

// LaTeX is edited as it is written, with its drawing under it.
async function drawPreview(field) {
  const text = readField(field);
  if (MAY_HOLD_LATEX.test(text)) await showText(field.preview, text);
  field.preview.hidden = !MAY_HOLD_LATEX.test(readField(field)) || !field.preview.querySelector("math");
}

// Typing can make or end a formula, so the marks are set anew. The caret stays after the same character.
function renewMarks(field) {
  const marked = addMarks(readField(field));
  if (marked === field.value) return;
  let before = stripMarks(field.value.slice(0, field.selectionStart)).length;
  let caret = 0;
  while (before) before -= !isMark(marked[caret++]);
  field.value = marked;
  field.setSelectionRange(caret, caret);
}

// Backspace and Delete must remove something that can be seen.
function stepOverMarks(field, inputType) {
  let caret = field.selectionStart;
  if (caret !== field.selectionEnd) return;
  if (inputType === "deleteContentBackward") while (isMark(field.value[caret - 1])) caret--;
  if (inputType === "deleteContentForward") while (isMark(field.value[caret])) caret++;
  if (caret !== field.selectionStart) field.setSelectionRange(caret, caret);
}

export function bindFields(container) {
  const fields = [...container.querySelectorAll("textarea")];
  for (const field of fields) {
    let timer;
    field.preview = make("p", { className: "text preview", dir: field.dir, hidden: true });
    field.closest("label").after(field.preview);
    field.addEventListener("beforeinput", (event) => stepOverMarks(field, event.inputType));
    field.addEventListener("compositionend", () => renewMarks(field));
    field.addEventListener("input", (event) => {
      if (!event.isComposing) renewMarks(field);
      for (const other of fields) other.setCustomValidity("");
      clearTimeout(timer);
      timer = setTimeout(() => drawPreview(field), PREVIEW_DELAY_MS);
    });
    fillField(field, field.value);
  }
}

// What differs from `original`, or null if nothing does.
export function readEdits(fields, original) {
  const changed = (name, before = "") => [readField(fields[name])].find((text) => text !== stripMarks(before));
  const options = original.options
    .map((text, position) => [LETTERS[position], changed(LETTERS[position], text)])
    .filter(([, text]) => text !== undefined);
  const question = changed("question", original.question);
  const subdomain = changed("subdomain", original.subdomain) || undefined;
  const edited = options.length || question !== undefined || subdomain;
  return edited ? { question, subdomain, options: Object.fromEntries(options) } : null;
}

// Point at a blank field or a repeated option. The server checks again, after it has cleaned the text.
export function checkFields(fields, optionCount, { blank, repeated }) {
  const tidy = (field) => field.value.normalize().replace(/\p{Cf}/gu, "").replace(/\s+/g, " ").trim();
  const options = [...LETTERS.slice(0, optionCount)].map((letter) => fields[letter]);
  const empty = [fields.question, ...options].find((field) => !tidy(field));
  const twin = options.find((field, position) => options.findIndex((other) => tidy(other) === tidy(field)) < position);
  const faulty = empty ?? twin;
  faulty?.setCustomValidity(empty ? blank : repeated);
  faulty?.reportValidity();
  return !faulty;
}
