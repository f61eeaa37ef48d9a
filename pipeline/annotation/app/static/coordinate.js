// The coordinator's pages are drawn by the server. This sends decisions, and says on the next page what was decided.

import { $, LETTERS, bindKeys, post, readEdits } from "./common.js";
import { findShortcuts } from "./shortcuts.js";

const NEWS = "imtihan/news";
let busy = false;

function announce(sentence, failed) {
  $("#said span").textContent = sentence;
  $("#said").className = failed ? "banner bad" : "banner";
  $("#said").hidden = false;
  $("#undo").hidden = true;
  scrollTo(0, 0);
}

// `here` is where undoing the decision leads back to.
async function decide(address, body, next = location.href, here = location.href) {
  if (busy) return;
  busy = true;
  const reply = await post(address, body).catch(() => null);
  if (reply?.ok) {
    sessionStorage.setItem(NEWS, JSON.stringify({ ...(await reply.json()), here }));
    return location.replace(next);
  }
  announce(reply ? await reply.text() : "The server did not answer, so this may not be saved. Try again.", true);
  busy = false;
}

function showNews() {
  const news = JSON.parse(sessionStorage.getItem(NEWS));
  sessionStorage.removeItem(NEWS);
  if (!news) return;
  announce(news.said);
  $("#undo").hidden = !news.decision;
  $("#undo").onclick = () => decide("undo", { decision: news.decision }, news.here);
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
  const here = new URL(location);
  here.searchParams.set("copy", copy_id);
  const send = (address, body) => decide(address, body, form.dataset.next, here.href);
  const rule = (card, choice) => send("rule", { ...readCopy(card), choice, note: form.elements.note.value || null });
  form.onsubmit = (event) => {
    event.preventDefault();
    const key = form.querySelector("[name=key]:checked");
    const card = key.closest("[data-copy]");
    if (!readCopy(card).edits && cards.some((other) => readCopy(other).edits)) {
      return announce("You edited one copy and chose the key on another. Choose it on the copy that you edited.", true);
    }
    rule(card, key.value);
  };
  $("#reject").onclick = () => rule(cards[0], null);
  $("#part")?.addEventListener("click", () => send("part", { copy_id }));
  for (const button of form.querySelectorAll("[data-fill]")) {
    button.onclick = () => {
      const card = button.closest("[data-copy]");
      card.elements[button.dataset.fill].value = button.value;
      card.querySelector(".edits").open = true;
    };
  }
}

if ($("#ruling")) bindCase($("#ruling"));
$("#same")?.addEventListener("click", () => decide("pair", { ...$("#pair").dataset, same: true }));
$("#different")?.addEventListener("click", () => decide("pair", { ...$("#pair").dataset, same: false }));
$("#reassign")?.addEventListener("submit", (event) => {
  event.preventDefault();
  decide("reassign", Object.fromEntries(new FormData(event.target)));
});
for (const button of document.querySelectorAll("[data-undo]")) {
  button.onclick = () => decide("undo", { decision: button.dataset.undo });
}
const choices = [...($("[data-copy]")?.querySelectorAll(".option") ?? [])];
const shortcuts = findShortcuts(choices.map((choice) => choice.querySelector(".text").textContent));
choices.forEach((choice, position) => (choice.querySelector("input").dataset.key = shortcuts.options[position]));
bindKeys();
showNews();
