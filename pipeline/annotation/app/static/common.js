// Small helpers for all pages.

export const LETTERS = "ABCDE";
export const $ = (selector) => document.querySelector(selector);
// What the server knows about the project's script: see `describe_script`.
export const SCRIPT = JSON.parse($("#script").textContent);

export function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function post(address, body) {
  return fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
}
