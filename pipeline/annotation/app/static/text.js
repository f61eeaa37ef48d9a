// Show the benchmark's text. The server draws it as escaped HTML; any other text only ever becomes a text node.

import { SCRIPT, post } from "./common.js";

const DIRECTION_MARKS = /[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
const RUN = SCRIPT.run && new RegExp(SCRIPT.run, "gm");
const LATEX = new RegExp(SCRIPT.latex, "g");
const RIGHT_TO_LEFT_WORD_BEFORE_A_BRACE = /[\u0590-\u08ff\ufb1d-\ufefe](?=[{}])/g;
// A run of this length fits on one line of a phone.
const SHORT_RUN = 28;
const drawn = new Map();

export const stripMarks = (text) => text.replace(DIRECTION_MARKS, "").replaceAll("\u00a0", " ");

// Plain text that keeps the order that `isolate` gives it on the server: "4√5" must not become "5√4" in a form.
// A short formula also gets spaces at which no line breaks. `stripMarks` takes all of this back.
export function addMarks(text) {
  if (!RUN) return text;
  const masked = text.replace(LATEX, (formula) => "0".repeat(formula.length));
  let marked = "";
  let done = 0;
  for (const { index, 0: run } of masked.matchAll(RUN)) {
    let inside = text.slice(index, index + run.length).replace(RIGHT_TO_LEFT_WORD_BEFORE_A_BRACE, "$&\u200e");
    if (run.length <= SHORT_RUN) inside = inside.replaceAll(" ", "\u00a0");
    marked += `${text.slice(done, index)}\u2066${inside}\u2069`;
    done = index + run.length;
  }
  return marked + text.slice(done);
}

export function remember(drawings) {
  for (const [text, html] of Object.entries(drawings)) drawn.set(text, html);
}

// Text that the server has not drawn yet, such as a new edit, is plain until it has.
export async function showText(element, text) {
  element.shownText = text;
  if (!drawn.has(text)) {
    element.textContent = addMarks(text);
    const reply = await post("draw", { text }).then((response) => response.json()).catch(() => null);
    if (typeof reply?.html !== "string") return;
    drawn.set(text, reply.html);
  }
  if (element.shownText === text) element.innerHTML = drawn.get(text);
}
