// Draw the tables that cards.py stored in the page.
// Users' text only ever becomes text nodes, or HTML that Python has escaped.
const CARDS_AT_ONCE = 100;
const MOST_SWAPS = 4;
const { direction, language, runs: runPattern } = document.body.dataset;
const runs = runPattern && new RegExp(`(${runPattern})`, "m");
const nameOption = (at) => (at < 26 ? String.fromCharCode(65 + at) : String(at + 1));
const formatCount = (count) => count.toLocaleString("en");

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter(Boolean));
  return element;
}

const findChunks = (part) => [...document.querySelectorAll(`script[data-part="${part}"]`)];

function unpack(chunk) {
  const letters = atob(chunk.textContent);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

async function readCards(chunk) {
  const isPlain = chunk.type === "application/json";
  const { columns, drawn, names } = isPlain ? JSON.parse(chunk.textContent) : await unpack(chunk).json();
  const fields = Object.keys(columns);
  const formulas = new Map(Object.entries(drawn));
  return columns.id.map((_, at) => {
    const card = { formulas, names };
    for (const field of fields) card[field] = columns[field][at];
    return card;
  });
}

// The text as typed, with the ranges marked. In a right-to-left language, left-to-right runs are kept whole.
function drawTyped(text, ranges = [], tone = "") {
  let end = 0;
  return (runs ? text.split(runs) : [text]).flatMap((part, at) => {
    let done = end;
    end += part.length;
    const nodes = [];
    for (const range of ranges) {
      const [from, to] = [Math.max(range[0], done), Math.min(range[1], end)];
      if (from < to) nodes.push(text.slice(done, from), make("mark", tone, text.slice(from, (done = to))));
    }
    nodes.push(text.slice(done, end));
    return at % 2 ? Object.assign(make("bdi", "", ...nodes), { dir: "ltr" }) : nodes;
  });
}

// A drawn formula cannot be marked, so its differences are shown in the typed text below it.
function drawText(tag, text, ranges, card) {
  const typed = () => drawTyped(text, ranges);
  if (!card.formulas.has(text)) return make(tag, text.trim() ? "" : "empty", ...(text.trim() ? typed() : ["(empty)"]));
  const element = Object.assign(make(tag), { innerHTML: card.formulas.get(text) });
  if (ranges?.some(([start, end]) => start < end)) element.append(make("small", "typed", ...typed()));
  return element;
}

const inLanguage = (element) => Object.assign(element, { dir: direction, lang: language });

function drawQuestion(card, marks) {
  const options = (card.options ?? []).map((text, at) => {
    const letter = make("b", "", nameOption(at));
    return make("li", card.marked?.includes(at) ? "key" : "", letter, drawText("span", text, marks[at + 1], card));
  });
  return inLanguage(make("div", "text", drawText("p", card.question, marks[0], card), make("ul", "options", ...options)));
}

function nameCharacters(text, names) {
  const characters = [...text];
  const distinct = [...new Set(characters)];
  if (!text) return "nothing";
  if (distinct.length > 2) return `${characters.length} characters`;
  const total = characters.length > distinct.length ? ` (${characters.length} in all)` : "";
  return distinct.map((character) => names[character]).join(" + ") + total;
}

// Each repair before and after. The changed characters are also named, since many look alike or cannot be seen.
function drawRepairs(card) {
  const swaps = new Set();
  const repairs = card.repairs.map(({ field, before, after }) => {
    const edits = compare(before, after, CHARACTERS);
    for (const edit of edits) {
      const texts = [before.slice(...edit.old), after.slice(...edit.new)];
      swaps.add(texts.map((text) => nameCharacters(text, card.names)).join(" → "));
    }
    const side = (text, name) => inLanguage(make("span", "text", ...drawTyped(text, edits.map((edit) => edit[name]), name)));
    const [old, repaired] = [side(before, "old"), side(after, "new")];
    if (!field) return make("span", "word", old, " → ", repaired);
    const place = field === "question" ? "stem" : `option ${field}`;
    return make("div", "field", make("small", "", place), old, make("small", "", "becomes"), repaired);
  });
  const named = [...swaps].slice(0, MOST_SWAPS).map((swap) => make("small", "swap", swap));
  return make("div", "repairs", ...repairs, ...named);
}

// A remark is in English. What it quotes may run the other way.
const drawRemark = (remark) =>
  make("p", "remark", ...remark.split(/(?<=")([^"]*)(?="(?:\W|$))/).map((part, at) => (at % 2 ? make("bdi", "", part) : part)));

// `other` is a card whose differences from this one are marked.
function drawCard(card, other) {
  const outcome = card.outcome && make("span", `tag ${card.outcome}`, card.outcome);
  const facts = (card.facts ?? []).map((fact) => make("bdi", "", fact));
  const hasText = typeof card.question === "string";
  return make(
    "article",
    "copy",
    make("header", "", make("code", "", card.id), outcome, ...facts),
    hasText && drawQuestion(card, other ? markDifferences(card, other) : markFaults(card)),
    card.remark && drawRemark(card.remark),
    card.repairs && drawRepairs(card),
  );
}

// Fill a list with its first cards, and give it a button for the next ones.
function showCards(list) {
  const chunks = findChunks(list.dataset.cards);
  const waiting = [];
  const more = make("button", "more");
  let [shown, first, group] = [0];
  list.after(more);

  async function showMore() {
    more.disabled = true;
    while (chunks.length && waiting.length <= 2 * CARDS_AT_ONCE) waiting.push(...(await readCards(chunks.shift())));
    const joinsFirst = (card) => card?.case !== undefined && card.case === first?.case;
    // A case is cut in two only if it is very large.
    for (let count = 0; waiting.length && count < CARDS_AT_ONCE * (joinsFirst(waiting[0]) ? 2 : 1); count++) {
      const card = waiting.shift();
      shown++;
      if (joinsFirst(card)) {
        group.append(drawCard(card, first));
        continue;
      }
      first = card;
      const second = joinsFirst(waiting[0]) && waiting[0];
      list.append(second ? (group = make("div", "group", drawCard(card, second))) : drawCard(card));
    }
    const textContent = `Show more (${formatCount(Number(list.dataset.count) - shown)} rows left)`;
    Object.assign(more, { textContent, disabled: false, hidden: !waiting.length });
  }
  more.addEventListener("click", showMore);
  showMore();
}

// A list is drawn when its section is first opened.
for (const list of document.querySelectorAll("[data-cards]")) {
  const section = list.closest("details:not([open])");
  if (section) section.addEventListener("toggle", () => showCards(list), { once: true });
  else showCards(list);
}
