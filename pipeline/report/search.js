// The searchable list of the ledger's rows. search_list.py makes its data, and cards.js draws it.
const ROWS_AT_ONCE = 20;
const [list, found, more, form] = ["list", "found", "more", "search"].map((id) => document.getElementById(id));
const { sameLetters, wordMarks, meanings, outcomes } = JSON.parse(list.dataset.settings);
const counts = Object.fromEntries(outcomes);
const chunks = findChunks(list.dataset.rows).map((element) => ({ element }));
const isOptional = new RegExp(`[[\\p{M}\\p{Cf}\\u0640]--[${wordMarks}]]`, "v");
const foldedCharacters = new Array(0x10000);
let [matches, searches] = [[], 0];

// As in matching: one letter for each group of `same_letters`, plain digits, no case and no optional marks.
// A space or a punctuation mark gives " ".
function foldCharacter(character) {
  if (/[\p{P}\s]/u.test(character)) return " ";
  if (/\p{Nd}/u.test(character)) {
    // Each script's digits stand in a row, from zero to nine.
    let zero = character.charCodeAt(0);
    while (/\p{Nd}/u.test(String.fromCharCode(zero - 1))) zero--;
    return String((character.charCodeAt(0) - zero) % 10);
  }
  const replace = (text) => text.toLowerCase().replace(/./gsu, (letter) => sameLetters[letter] ?? letter);
  return [...replace(replace(character).normalize("NFKD"))].filter((letter) => !isOptional.test(letter)).join("");
}

const isDigit = (code) => code >= 48 && code <= 57;
const decoder = new TextDecoder("utf-16");
let codes = new Uint16Array(0);

// Words are joined and split at will, so gaps go too, except between two digits: "3.14" is not "314".
// This runs over every character of the page, which is why it works on numbers and not on strings.
function fold(text) {
  // One ligature can stand for 18 letters.
  if (codes.length < 18 * text.length) codes = new Uint16Array(18 * text.length);
  let [length, afterGap] = [0, false];
  for (let at = 0; at < text.length; at++) {
    const folded = (foldedCharacters[text.charCodeAt(at)] ??= foldCharacter(text[at]));
    for (let place = 0; place < folded.length; place++) {
      const code = folded.charCodeAt(place);
      if (code !== 32) {
        if (afterGap && isDigit(code) && isDigit(codes[length - 1])) codes[length++] = 32;
        codes[length++] = code;
      }
      afterGap = code === 32;
    }
  }
  return decoder.decode(codes.subarray(0, length));
}

const foldRow = (row) => fold([row.id, row.other_id, row.sources, row.question, ...(row.options ?? [])].join("\0"));

// What became of a row, in the fields that drawCard reads.
function describe(row) {
  const facts = [row.subdomain, row.level, row.split];
  if (row.outcome === "released") {
    facts.push(`key: ${row.key_basis}`, `from ${row.sources}`, row.other_id && `worded as ${row.other_id}`);
    return { ...row, facts: facts.filter(Boolean) };
  }
  const sentences = [`${row.reason}: ${meanings[row.reason]}`];
  if (row.outcome === "merged") sentences.push(`Its item, ${row.other_id ?? row.id}, was ${row.item_fate}.`);
  else if (row.detail) sentences.push(`(${row.detail})`);
  return { ...row, facts: facts.filter(Boolean), remark: sentences.join(" ") };
}

function showRows() {
  const shown = list.children.length;
  list.append(...matches.slice(shown, shown + ROWS_AT_ONCE).map((row) => drawCard(describe(row))));
  more.hidden = list.children.length >= matches.length;
}

function reportCounts(tally) {
  const add = (numbers) => formatCount(Object.values(numbers).reduce((sum, count) => sum + count, 0));
  const parts = Object.keys(counts).filter((name) => tally[name]).map((name) => `${formatCount(tally[name])} ${name}`);
  found.textContent = `${add(tally)} of ${add(counts)} rows${parts.length ? ": " : ""}${parts.join(", ")}`;
  found.ariaBusy = "false";
}

// Without a filter, the first chunks are enough until someone asks for `everything`. So the page opens quickly.
async function search(everything) {
  const thisSearch = ++searches;
  const { words, outcome, subdomain, split } = Object.fromEntries(new FormData(form));
  const wanted = words.normalize().split(/\s+/).map(fold).filter(Boolean);
  const isFiltered = wanted.length || outcome || subdomain || split;
  const passes = (row) =>
    (!outcome || row.outcome === outcome || row.reason === outcome) &&
    (!subdomain || row.subdomain === subdomain) &&
    (!split || row.split === split) &&
    wanted.every((word) => (row.folded ??= foldRow(row)).includes(word));
  found.ariaBusy = "true";
  const [passed, tally] = [[], {}];
  for (const chunk of chunks) {
    if (!isFiltered && !everything && passed.length > ROWS_AT_ONCE) break;
    if (!chunk.rows) found.textContent = `Searching… ${Math.floor((100 * chunks.indexOf(chunk)) / chunks.length)}%`;
    const rows = await (chunk.rows ??= readCards(chunk.element));
    if (thisSearch !== searches) return;
    for (const row of rows.filter(passes)) passed.push(row), (tally[row.outcome] = (tally[row.outcome] ?? 0) + 1);
  }
  // The id "a:1" also finds "a:12", so the row that has exactly that id comes first, and then its item's other rows.
  const id = words.trim();
  const rank = (row) => (row.id === id ? 0 : row.other_id === id ? 1 : 2);
  matches = id ? passed.sort((a, b) => rank(a) - rank(b)) : passed;
  if (!everything) list.replaceChildren();
  list.dataset.whole = Boolean(isFiltered || everything);
  showRows();
  reportCounts(isFiltered ? tally : counts);
}

// The form has autocomplete="off", so the browser never fills it unnoticed. Its values are kept in the history.
const remember = () => history.replaceState(Object.fromEntries(new FormData(form)), "");
for (const [name, value] of Object.entries(history.state ?? {})) form.elements[name].value = value;
addEventListener("hashchange", remember);
form.addEventListener("input", () => (search(), remember()));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => (list.dataset.whole === "true" ? showRows() : search(true)));
search();
