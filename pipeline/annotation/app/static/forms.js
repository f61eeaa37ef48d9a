// The annotator's flag form and edit form. At most one is open.

import { $, LETTERS } from "./common.js";
import { bindFields, checkFields, fillField, readEdits, readField } from "./edits.js";
import { say } from "./words.js";

export const FORMS = { flag: $("#flag-form"), edit: $("#edit-form") };
const EDIT_FIELDS = ["question", "subdomain", ...LETTERS];
// What the open form would hold if nothing had been typed.
let untouched;

export const findOpenForm = () => Object.keys(FORMS).find((name) => !FORMS[name].hidden);

// The question's texts with the person's edits.
export function applyEdits(question, { edits }) {
  return {
    question: edits?.question ?? question.question,
    options: question.options.map((text, position) => edits?.options?.[LETTERS[position]] ?? text),
    subdomain: edits?.subdomain ?? question.subdomain,
  };
}

function fill(name, values) {
  const fields = FORMS[name].elements;
  if (name === "edit") return EDIT_FIELDS.forEach((field) => fillField(fields[field], values[field] ?? ""));
  for (const radio of fields.flag) radio.checked = radio.value === values.flag;
  fields.note.value = values.note ?? "";
}

function read(name) {
  const names = name === "edit" ? EDIT_FIELDS : ["flag", "note"];
  return Object.fromEntries(names.map((field) => [field, readField(FORMS[name].elements[field])]));
}

// `values` are those that were typed when the person last left this question.
export function openForm(name, question, answer, values) {
  const shown = applyEdits(question, answer);
  const options = Object.fromEntries(shown.options.map((text, position) => [LETTERS[position], text]));
  for (const letter of LETTERS) FORMS.edit.elements[letter].parentElement.hidden = !(letter in options);
  $("#unflag").hidden = !answer.flagged;
  $("#unedit").hidden = !answer.edits;
  fill(name, name === "edit" ? { ...shown, ...options } : answer);
  untouched = JSON.stringify(read(name));
  if (values) fill(name, values);
  FORMS[name].hidden = false;
  FORMS[name].scrollIntoView({ block: "nearest" });
}

export function closeForms() {
  if (document.activeElement?.closest("form")) document.activeElement.blur();
  FORMS.flag.hidden = FORMS.edit.hidden = true;
}

// What has been typed into the open form, or null.
export function readTyped() {
  const form = findOpenForm();
  return form && JSON.stringify(read(form)) !== untouched ? { form, values: read(form) } : null;
}

// The changes that the open form makes to the answer. Null if it is not complete, which the form then says.
export function readChanges(question) {
  const typed = readTyped();
  if (!typed) return {};
  if (typed.form === "flag") {
    const { flag, note } = typed.values;
    return FORMS.flag.reportValidity() ? { flagged: true, flag, note: note || null } : null;
  }
  const faults = { blank: say("empty_text"), repeated: say("same_options") };
  const fields = FORMS.edit.elements;
  return checkFields(fields, question.options.length, faults) ? { edits: readEdits(fields, question) } : null;
}

// In the flag form a digit chooses a reason, until there is one or the note has begun.
export function chooseReason(form, key, event) {
  const { flag, note } = FORMS.flag.elements;
  const reason = form === FORMS.flag && /^\d$/.test(key) && flag[key - 1];
  if (!reason || (event.target === note && (flag.value || note.value))) return false;
  reason.click();
  note.focus();
  return true;
}

bindFields(FORMS.edit);
