// The annotator's page speaks the project's language, or another that the person chooses.

import { $, make } from "./common.js";
import { Shelf } from "./shelf.js";

const languages = new Map(JSON.parse($("#languages").textContent));
const settings = new Shelf(`imtihan-settings/${$("#top").dataset.who}/`);
const findCode = () => (languages.has(settings.get("language")) ? settings.get("language") : [...languages.keys()][0]);

// The words, with each "{name}" replaced by its value.
export function say(name, values = {}) {
  const show = (value) => (typeof value === "number" ? value.toLocaleString("en") : value);
  return languages.get(findCode()).words[name].replace(/\{(\w+)\}/g, (whole, key) => show(values[key] ?? whole));
}

export const nameSubject = (subdomain) => languages.get(findCode()).subjects[subdomain] ?? subdomain;

// Fill the page's fixed words. `redraw` draws the rest, after the person has chosen another language.
export function drawWords(redraw) {
  const { direction } = languages.get(findCode());
  Object.assign(document.documentElement, { lang: findCode(), dir: direction });
  document.documentElement.dataset.speaks = direction;
  for (const element of document.querySelectorAll("[data-word]")) element.textContent = say(element.dataset.word);
  for (const option of $("#edit-form").elements.subdomain.options) option.textContent = nameSubject(option.value);
  const buttons = [...languages].map(([code, { words }]) => {
    const onclick = () => {
      settings.set("language", code);
      drawWords(redraw);
      redraw();
    };
    return make("button", { className: "quiet", lang: code, ariaPressed: code === findCode(), onclick }, words.name);
  });
  $("#language-menu").replaceChildren(...(languages.size > 1 ? buttons : []));
}
