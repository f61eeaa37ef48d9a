// Draw the annotator's page. Text only ever becomes text nodes, never markup.

import { $, LETTERS } from "./common.js";
import { findShortcuts } from "./shortcuts.js";

const pattern = $("#top").dataset.run;
const LEFT_TO_RIGHT_RUN = pattern && new RegExp(`(${pattern})`, "gm");

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function isolate(text) {
  const parts = LEFT_TO_RIGHT_RUN ? text.split(LEFT_TO_RIGHT_RUN) : [text];
  return parts.map((part, n) => (n % 2 ? make("bdi", { dir: "ltr" }, part) : part));
}

export function applyEdits(question) {
  const edits = question.draft.edits;
  return {
    question: edits?.question ?? question.question,
    options: question.options.map((text, position) => edits?.options?.[LETTERS[position]] ?? text),
    subdomain: edits?.subdomain ?? question.subdomain,
  };
}

export function drawQuestion(question, place, choose) {
  const { draft, language } = question;
  const shown = applyEdits(question);
  $("#place").textContent = place;
  $("#subject").textContent = shown.subdomain === question.subdomain ? question.subject : shown.subdomain;
  const marks = [draft.flagged && ["bad", "flagged"], draft.edits && ["warn", "edited"]].filter(Boolean);
  $("#marks").replaceChildren(...marks.map(([kind, text]) => make("span", { className: `badge ${kind}` }, text)));
  $("#stem").replaceChildren(...isolate(shown.question));
  const shortcuts = findShortcuts(shown.options);
  const options = shown.options.map((text, position) => {
    const letter = LETTERS[position];
    const label = make("span", { className: "text" }, ...isolate(text));
    const properties = { className: "option", ariaPressed: draft.choice === letter, onclick: () => choose(letter) };
    const button = make("button", properties, make("b", {}, letter), label);
    button.dataset.key = shortcuts.options[position];
    return button;
  });
  $("#options").replaceChildren(...options);
  drawShortcuts(shortcuts);
  $("#unsure").ariaPressed = draft.choice === "unsure";
  for (const element of document.querySelectorAll("#work .text")) element.lang = language;
}

function drawShortcuts({ unsure, ranges }) {
  $("#unsure").dataset.key = unsure;
  $("#unsure kbd").hidden = !unsure.includes("U");
  const keys = ranges.flatMap(([first, last]) => [" or ", make("kbd", {}, first), " to ", make("kbd", {}, last)]);
  const how = keys.length ? keys.slice(1) : ["a click, or ", make("kbd", {}, "Tab"), " and ", make("kbd", {}, "Enter")];
  const why = ranges.length > 1 ? ", on any keyboard layout." : ". Keys that look like these options are off.";
  $("#keys").replaceChildren("Answer with ", ...how, why);
}

export function drawDots(questions, at, waiting, go) {
  const dots = questions.map(({ vote, ticket }, position) => {
    const cast = vote?.flagged ? "flagged" : vote?.choice === "unsure" ? "unsure" : "answered";
    const state = waiting.has(ticket) ? "waiting" : vote ? cast : "open";
    const title = `${position + 1}: ${state}`;
    const properties = { className: state, title, ariaLabel: title, ariaCurrent: position === at, tabIndex: -1 };
    return make("button", { ...properties, onclick: () => go(position) });
  });
  $("#dots").replaceChildren(...dots);
}

export function drawTotal(batches) {
  const sum = (name) => batches.reduce((total, batch) => total + batch[name], 0);
  Object.assign($("#total"), { max: sum("size") || 1, value: sum("done") });
  $("#total-text").textContent = `${sum("done").toLocaleString("en")} of ${sum("size").toLocaleString("en")}`;
}

export function drawStatus({ waiting, trouble }) {
  const votes = waiting.size === 1 ? "1 vote" : `${waiting.size} votes`;
  const troubles = {
    offline: `No connection: ${votes} kept on this device`,
    link: `This link no longer works: ${votes} kept on this device`,
  };
  $("#status").textContent = waiting.size ? (troubles[trouble] ?? "Saving…") : "Saved";
  $("#status").className = `badge ${waiting.size ? (trouble ? "bad" : "") : "key"}`;
}

export function drawBatches(batches, open) {
  const isFinished = (batch) => batch.done >= batch.size;
  const tiles = [...batches].sort((a, b) => isFinished(a) - isFinished(b)).map((batch) =>
    make(
      "button",
      { className: `card tile ${isFinished(batch) ? "finished" : ""}`, onclick: () => open(batch) },
      make("strong", {}, batch.subdomain),
      make("span", { className: "hint" }, `${batch.name} · ${batch.done} of ${batch.size}`),
      make("progress", { max: batch.size, value: batch.done }),
    ),
  );
  $("#batch-list").replaceChildren(...tiles);
}

// `source` is null when there is nothing to show, and a sentence in place of one that was asked for.
export function drawSource(source, ticket) {
  // The page stays where it was scrolled to while its questions go by.
  if (source?.ticket && $("#source img")?.src.endsWith(source.ticket) && $("#source img").naturalWidth) return;
  const parts = typeof source === "string" ? [make("p", { className: "hint" }, source)] : [];
  const link = (href, ...content) => make("a", { href, target: "_blank", rel: "noreferrer noopener" }, ...content);
  if (source?.url) parts.push(make("p", {}, "Source: ", link(source.url, source.url)));
  if (source?.page) {
    const image = make("img", { src: `scan/${source.ticket ?? ticket}`, alt: "The page is not available." });
    const caption = make("p", { className: "hint" }, make("bdi", {}, source.document ?? ""), `, page ${source.page}`);
    parts.push(caption, link(image.src, image));
  }
  $("#source").replaceChildren(...parts);
  $("#source").hidden = !parts.length;
  $("#source").scrollTop = 0;
  $("#work").classList.toggle("scanned", Boolean(source?.page));
}
