// The searchable list. Source text only ever becomes text nodes, or HTML that the build has escaped.
const PAGE = 20;
const LETTERS = "ABCDE";
const [list, found, more, form] = ["list", "found", "more", "search"].map((id) => document.getElementById(id));
const runs = list.dataset.runs && new RegExp(`(${list.dataset.runs})`, "m");
const items = JSON.parse(document.getElementById("rows").textContent).map(
  ([id, key, subdomain, level, split, basis, sources, question, ...options]) => (
    { id, key, subdomain, level, split, basis, sources, question, options: options.filter((text) => text !== null) }
  ),
);
const drawn = new Map(Object.entries(JSON.parse(document.getElementById("drawn").textContent)));
let matches = [];

// Vowel marks and case should not decide whether a word is found.
const fold = (text) => text.toLowerCase().replace(/[\p{M}\p{Cf}]/gu, "");

function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

function isolate(text) {
  if (drawn.has(text)) return [Object.assign(make("span", ""), { innerHTML: drawn.get(text) })];
  const parts = runs ? text.split(runs) : [text];
  return parts.map((part, at) => (at % 2 ? Object.assign(make("bdi", "", part), { dir: "ltr" }) : part));
}

function draw(item) {
  const facts = [item.subdomain, item.level, item.split, `key: ${item.basis}`, `from ${item.sources}`].filter(Boolean);
  const options = item.options.map((text, at) =>
    make("li", LETTERS[at] === item.key ? "key" : "", make("b", "", LETTERS[at]), make("span", "", ...isolate(text))),
  );
  const text = make("div", "text", make("p", "", ...isolate(item.question)), make("ul", "options", ...options));
  Object.assign(text, { dir: list.dataset.direction, lang: list.dataset.language });
  const header = make("header", "", make("code", "", item.id), ...facts.map((fact) => make("span", "", fact)));
  return make("article", "copy", header, text);
}

function showMore() {
  list.append(...matches.slice(list.children.length, list.children.length + PAGE).map(draw));
  more.hidden = list.children.length >= matches.length;
}

function search() {
  const { words, subdomain, split } = form.elements;
  const wanted = fold(words.value).split(/\s+/).filter(Boolean);
  const has = (item, word) =>
    (item.folded ??= fold([item.id, item.sources, item.question, ...item.options].join("\n"))).includes(word);
  matches = items.filter(
    (item) =>
      (!subdomain.value || item.subdomain === subdomain.value) &&
      (!split.value || item.split === split.value) &&
      wanted.every((word) => has(item, word)),
  );
  found.textContent = `${matches.length.toLocaleString("en")} of ${items.length.toLocaleString("en")} items`;
  list.replaceChildren();
  showMore();
}

form.addEventListener("input", search);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
search();
