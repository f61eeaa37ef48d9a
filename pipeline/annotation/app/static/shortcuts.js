// A key chooses an option only where nobody could press it for an option's text: among 4, 3, 2 and 1, "4" is not D.

import { LETTERS } from "./common.js";

// "4", "۴", "4 cm", "x = 4" and "IV", but not "CO2".
const NUMBER = /(?<![\p{L}\p{N}])\p{N}|(?:^|\s)(?:I{1,3}|IV|V)\P{L}*$/u;
// "C", "vitamin B12", "AB+" and "C cells", also in the Cyrillic letters that stand for them, but not "A cell" or "25 °C".
const LETTER = /(?:^|[\s(«"“'-])(?:[A-E\u0410-\u0415\u0421]|AB|\u0410\u0412)\P{L}*$|^\P{L}*[a-e\u0430-\u0435\u0441]\P{L}*$|^[B-E][\s-]/u;
// Kazakh puts the letter first, as in "С дәрумені". One option that begins so has an article or a preposition.
const FIRST_LETTER = /^([A-E\u0410-\u0415\u0421])[\p{N}]*\s+(.*)/su;

function differInFirstLetter(texts) {
  const parts = texts.map((text) => FIRST_LETTER.exec(text)).filter(Boolean);
  return parts.some(([, letter, rest]) => parts.some((other) => other[1] !== letter && other[2] === rest));
}

// `options` holds the keys of each option, `unsure` those of that button, and `ranges` the first and last of each kind.
export function findShortcuts(options) {
  const texts = options.map((text) => text.replace(/\p{Cf}/gu, "").trim());
  const isFree = (pattern) => !texts.some((text) => pattern.test(text));
  const digits = isFree(NUMBER);
  const kinds = [isFree(LETTER) && !differInFirstLetter(texts) && LETTERS, digits && "12345"].filter(Boolean);
  return {
    options: texts.map((_, position) => kinds.map((keys) => keys[position]).join(" ")),
    unsure: [isFree(/^U$/i) && "U", digits && "0"].filter(Boolean).join(" "),
    ranges: kinds.map((keys) => [keys[0], keys[texts.length - 1]]),
  };
}
