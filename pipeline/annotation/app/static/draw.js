// Draw the annotator's page.

import { $, LETTERS, make } from "./common.js";
import { applyEdits } from "./forms.js";
import { findShortcuts } from "./shortcuts.js";
import { showText } from "./text.js";
import { nameSubject, say } from "./words.js";

export function drawQuestion(question, answer, place, choose) {
  const shown = applyEdits(question, answer);
  $("#place").replaceChildren(make("bdi", {}, question.batch), " · ", make("bdi", {}, say("count", place)));
  $("#subject").textContent = nameSubject(shown.subdomain);
  const marks = [answer.flagged && ["bad", "flagged"], answer.edits && ["warn", "edited"]].filter(Boolean);
  $("#marks").replaceChildren(...marks.map(([kind, word]) => make("span", { className: `badge ${kind}` }, say(word))));
  showText($("#stem"), shown.question);
  const shortcuts = findShortcuts(shown.options);
  const options = shown.options.map((text, position) => {
    const letter = LETTERS[position];
    const label = make("span", { className: "text" });
    showText(label, text);
    const properties = { className: "option", ariaPressed: answer.choice === letter, onclick: () => choose(letter) };
    const button = make("button", properties, make("b", {}, letter), label);
    Object.assign(button.dataset, { key: shortcuts.options[position], decides: "", chooses: "" });
    return button;
  });
  $("#options").replaceChildren(...options);
  drawShortcuts(shortcuts);
  $("#unsure").ariaPressed = answer.choice === "unsure";
  for (const element of document.querySelectorAll("#work .text")) element.lang = question.language;
}

function drawShortcuts({ unsure, ranges }) {
  $("#unsure").dataset.key = unsure;
  $("#unsure kbd").hidden = !unsure.includes("U");
  const keys = `\u2066${ranges.map((range) => range.join("–")).join(", ")}\u2069`;
  const how = ranges.length ? say("keys", { keys }) : say("no_keys");
  $("#keys").textContent = ranges.length > 1 ? how : `${how} ${say("keys_off")}`;
}

export function drawDots(questions, at, work, go) {
  const waiting = work.outbox.tickets;
  const dots = questions.map(({ vote, ticket }, position) => {
    const cast = vote?.flagged ? "flagged" : vote?.choice === "unsure" ? "unsure" : "answered";
    const state = work.drafts.has(ticket) ? "unsaved" : waiting.has(ticket) ? "waiting" : vote ? cast : "open";
    const properties = { className: state, ariaCurrent: position === at, tabIndex: -1, onclick: () => go(position) };
    return make("button", properties, position + 1);
  });
  $("#dots").replaceChildren(...dots);
}

// "Saved" means that the server has everything that this browser has.
export function drawStatus({ batches, outbox, unsaved }) {
  const sum = (name) => batches.reduce((total, batch) => total + batch[name], 0);
  Object.assign($("#total"), { max: sum("size") || 1, value: sum("done") });
  $("#total-text").textContent = say("count", { done: sum("done"), size: sum("size") });
  const waiting = outbox.tickets.size;
  const [, kind, word, count] = [
    [waiting && outbox.trouble, "bad", outbox.trouble, waiting],
    [unsaved, "warn", "unsaved", unsaved],
    [waiting, "", "saving"],
    [true, "key", "saved"],
  ].find(([applies]) => applies);
  Object.assign($("#status"), { textContent: say(word, { count }), className: `badge ${kind}` });
}

// One message of each kind is shown, until it is dismissed. `show` opens the question that it is about.
export function drawAlert(kind, sentence, { show, onDismiss } = {}) {
  const button = (word, onclick) => make("button", { className: "quiet", onclick }, say(word));
  const alert = make("p", { id: `alert-${kind}`, className: "banner warn" }, make("span", {}, sentence));
  if (show) alert.append(button("show", show));
  alert.append(button("dismiss", () => (alert.remove(), onDismiss?.())));
  $(`#alert-${kind}`)?.remove();
  $("#alerts").append(alert);
}

export function drawBatches({ batches, hasWork }, open) {
  const tiles = [...batches].sort((a, b) => hasWork(b) - hasWork(a)).map((batch) => {
    const tile = make(
      "button",
      { className: `card tile ${hasWork(batch) ? "" : "finished"}`, onclick: () => open(batch) },
      make("strong", {}, nameSubject(batch.subdomain)),
      make("span", { className: "hint" }, make("bdi", {}, batch.name), " · ", make("bdi", {}, say("count", batch))),
      make("progress", { max: batch.size, value: batch.done }),
    );
    tile.dataset.decides = "";
    return tile;
  });
  $("#batch-list").replaceChildren(...tiles);
}

// `source` is null when there is nothing to show, and a sentence in place of one that was asked for.
export function drawSource(source) {
  // The page stays where it was scrolled to while its questions go by.
  if (source?.ticket && $("#source img")?.src.endsWith(source.ticket) && $("#source img").naturalWidth) return;
  const parts = typeof source === "string" ? [make("p", { className: "hint" }, source)] : [];
  const link = (href, ...content) => make("a", { href, target: "_blank", rel: "noreferrer noopener" }, ...content);
  if (source?.url) parts.push(make("p", {}, `${say("source")}: `, link(source.url, make("bdi", {}, source.url))));
  if (source?.page) {
    const image = make("img", { src: `scan/${source.ticket}`, alt: say("no_source") });
    const caption = make("p", { className: "hint" }, make("bdi", {}, source.document ?? ""), ` · ${say("page", source)}`);
    parts.push(caption, link(image.src, image));
  }
  $("#source").replaceChildren(...parts);
  $("#source").hidden = !parts.length;
  $("#source").scrollTop = 0;
  $("#work").classList.toggle("scanned", Boolean(source?.page));
}
