// Save a finding as CSV. The file is made from the finding's cards, so that the page holds each row only once.
const notLeftAlone = new RegExp(document.querySelector("[data-guard]").dataset.guard.replaceAll("\\d", "\\p{Nd}"), "u");

// As in spreadsheets.py, an apostrophe keeps a spreadsheet from running a text or turning it into a date.
function writeCell(value) {
  if (typeof value !== "string") return value ?? "";
  return `"${notLeftAlone.test(value) ? "'" : ""}${value.replaceAll('"', '""')}"`;
}

// Each column's name, and how to read it from a card.
function listColumns(first, optionCount) {
  const own = (...names) => names.filter((name) => name in first).map((name) => [name, (card) => card[name]]);
  const repaired = (name) => [name, (card) => card.repairs.map((repair) => repair[name]).join(" ")];
  return [
    ...own("case", "benchmark", "id", "split", "subject", "question"),
    ...Array.from({ length: optionCount }, (_, at) => [nameOption(at), (card) => card.options?.[at]]),
    ["key", (card) => card.marked?.map((at) => (at < 0 ? "?" : nameOption(at))).join(" ")],
    ...own("score", "remark"),
    ...(first.repairs?.[0].field ? [repaired("field")] : []),
    ...(first.repairs ? [repaired("before"), repaired("after")] : []),
  ];
}

async function download({ currentTarget: button }) {
  const writeLine = (values) => `${values.map(writeCell).join(",")}\r\n`;
  // The byte order mark tells Excel that the file is UTF-8.
  const parts = ["\ufeff"];
  let columns;
  for (const chunk of findChunks(button.closest("details").querySelector("[data-cards]").dataset.cards)) {
    const cards = await readCards(chunk);
    if (!columns) {
      columns = listColumns(cards[0], Number(button.dataset.options));
      parts.push(writeLine(columns.map(([name]) => name)));
    }
    parts.push(cards.map((card) => writeLine(columns.map(([, read]) => read(card)))).join(""));
  }
  const href = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  Object.assign(make("a"), { href, download: button.dataset.download }).click();
}

for (const button of document.querySelectorAll("[data-download]")) button.addEventListener("click", download);
