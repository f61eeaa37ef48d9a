// The coordinator's pages are drawn by the server. This sends decisions, and says on the next page what was decided.

import { $, LETTERS, post } from "./common.js";
import { bindFields, checkFields, fillField, readEdits } from "./edits.js";
import { bindInput, settle } from "./input.js";
import { findShortcuts } from "./shortcuts.js";

const NEWS = "imtihan/news";
const FAULTS = { blank: "The question and its options cannot be empty.", repeated: "Two options are the same." };
let busy = false;

function announce(sentence, failed) {
  $("#said span").textContent = sentence;
  $("#said").className = failed ? "banner bad" : "banner";
  $("#said").hidden = false;
  $("#undo").hidden = true;
  scrollTo(0, 0);
  settle();
}

function ask(question, onYes) {
  $("#question p").textContent = question;
  $("#confirm").onclick = () => ($("#question").close(), onYes());
  $("#question [data-cancel]").onclick = () => ($("#question").close(), settle());
  $("#question").showModal();
  settle();
}

// `here` is where undoing the decision leads back to.
async function decide(address, body, next = location.href, here = location.href) {
  if (busy) return;
  busy = true;
  const response = await post(address, body).catch(() => null);
  const reply = response?.ok && (await response.json().catch(() => null));
  if (reply?.said) {
    sessionStorage.setItem(NEWS, JSON.stringify({ ...reply, here }));
    return location.replace(next);
  }
  const refusal = response?.status >= 400 && response.status < 500 && (await response.text());
  busy = false;
  if (reply?.ask) ask(reply.ask, () => decide(address, { ...body, confirmed: true }, next, here));
  else announce(refusal || "The server did not answer, so this may not be saved. Try again.", true);
}

function showNews() {
  const news = JSON.parse(sessionStorage.getItem(NEWS));
  sessionStorage.removeItem(NEWS);
  if (!news) return;
  announce(news.said);
  $("#undo").hidden = !news.decision;
  $("#undo").onclick = () => decide("undo", { decision: news.decision }, news.here);
}

// This page's address, naming what it shows and not its position in a list.
function nameThisPage(names) {
  const address = new URL(location);
  for (const [name, value] of Object.entries(names)) address.searchParams.set(name, value);
  return address.href;
}

function readCopy(card) {
  const fields = card.elements;
  const options = [...LETTERS].filter((letter) => fields[letter]).map((letter) => fields[letter].defaultValue);
  const subdomain = fields.subdomain.querySelector("[selected]")?.value;
  const [, source, source_id] = /^([^:]*):(.*)$/s.exec(card.dataset.copy);
  const edits = readEdits(fields, { question: fields.question.defaultValue, options, subdomain });
  return { source, source_id, digest: card.dataset.digest, edits };
}

function bindCase(form) {
  const cards = [...form.querySelectorAll("[data-copy]")];
  const copy_id = cards[0].dataset.copy;
  const here = nameThisPage({ copy: copy_id });
  // A reload must show this case again, also after someone else has decided it.
  history.replaceState(null, "", here);
  const send = (address, body) => decide(address, { ...body, seen: form.dataset.seen }, form.dataset.next, here);
  const rule = (card, choice) => send("rule", { ...readCopy(card), choice, note: form.elements.note.value || null });
  const isEdited = (card) => readCopy(card).edits;
  const readTyped = () => JSON.stringify([cards.map(isEdited), form.elements.note.value]);
  cards.forEach(bindCopy);
  const untouched = readTyped();
  form.onsubmit = (event) => {
    event.preventDefault();
    const key = form.querySelector("[name=key]:checked");
    if (!key) return announce("Choose the key first.", true);
    const card = key.closest("[data-copy]");
    if (cards.some((other) => other !== card && isEdited(other)) && !isEdited(card)) {
      return announce("You edited one copy and chose the key on another. Choose it on the copy that you edited.", true);
    }
    card.querySelector(".edits").open ||= Boolean(isEdited(card));
    if (checkFields(card.elements, card.querySelectorAll(".option").length, FAULTS)) rule(card, key.value);
  };
  $("#reject").onclick = () => rule(cards[0], null);
  $("#part")?.addEventListener("click", () => send("part", { copy_id }));
  addEventListener("beforeunload", (event) => {
    if (!busy && readTyped() !== untouched) event.preventDefault();
  });
  const choices = [...cards[0].querySelectorAll("[name=key]")];
  const shortcuts = findShortcuts(choices.map((choice) => cards[0].elements[choice.value].defaultValue));
  choices.forEach((choice, position) => (choice.dataset.key = shortcuts.options[position]));
}

function bindCopy(card) {
  bindFields(card);
  for (const button of card.querySelectorAll("[data-fill]")) {
    const use = () => fillField(card.elements[button.dataset.fill], button.value);
    button.onclick = () => {
      use();
      card.querySelector(".edits").open = true;
    };
    // Confirming the key of a released item must not take back the edits with which it was released.
    if (button.matches("[data-released] :not([data-spare]) > * > :enabled")) use();
  }
}

function bindPair({ a, b, seen, next }) {
  const here = nameThisPage({ a, b });
  history.replaceState(null, "", here);
  $("#same").onclick = () => decide("pair", { a, b, seen, same: true }, next, here);
  $("#different").onclick = () => decide("pair", { a, b, seen, same: false }, next, here);
}

function sendVerdicts(event) {
  event.preventDefault();
  const pairs = [...event.target.querySelectorAll("fieldset")]
    .map((card) => ({ ...card.dataset, same: JSON.parse(card.querySelector(":checked").value) }))
    .filter((pair) => pair.same !== null);
  if (pairs.length) decide("verdicts", { pairs });
  else announce("Every pair on this page is left for later.", true);
}

$("#verdicts")?.addEventListener("submit", sendVerdicts);
if ($("#ruling")) bindCase($("#ruling"));
if ($("#pair")) bindPair($("#pair").dataset);
$("#reassign")?.addEventListener("submit", (event) => {
  event.preventDefault();
  decide("reassign", Object.fromEntries(new FormData(event.target)));
});
for (const button of document.querySelectorAll("[data-undo]")) {
  button.onclick = () => decide("undo", { decision: button.dataset.undo });
}
for (const menu of document.querySelectorAll(".search select")) menu.onchange = () => menu.form.requestSubmit();
bindInput({ onUnclear: (key) => announce(`“${key}” could mean more than one option. Use a digit or a click.`, true) });
showNews();
