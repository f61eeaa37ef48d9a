// What both pages use. A key press clicks the visible element whose `data-key` names it, on any keyboard layout.

export const $ = (selector) => document.querySelector(selector);

// Urdu and Cyrillic layouts type other letters, and the Kazakh one has letters on its digit row, so those keys
// are named by where they sit. A Latin letter is taken at its word, since AZERTY moves them.
export function nameKey(event) {
  if (/^[a-z]$/i.test(event.key)) return event.key.toUpperCase();
  if (/^(Arrow|Enter|Escape|Backspace)/.test(event.key)) return event.key;
  return /^(?:Key|Digit|Numpad)(\w)$/.exec(event.code)?.[1] ?? event.key;
}

// `intercept` sees each press first, and returns true if it has dealt with it.
export function bindKeys(intercept = () => false) {
  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.isComposing) return;
    const key = nameKey(event);
    const modified = event.ctrlKey || event.metaKey;
    if (modified && key === "Enter" && event.target.form) return event.target.form.requestSubmit();
    if (modified) return;
    if (intercept(key, event)) return event.preventDefault();
    if (event.target.matches("textarea, select, input:not([type=radio])")) return;
    if (key === "Enter" && event.target.matches(":is(a, button, summary):focus-visible")) return;
    const target = [...document.querySelectorAll("[data-key]")].find(
      (element) => element.dataset.key.split(" ").includes(key) && element.getClientRects().length,
    );
    if (!target) return;
    event.preventDefault();
    // A key that is held down must not answer one question after another.
    if (!event.repeat) target.click();
  });
  // A clicked button that kept the focus would take the next Enter for itself.
  document.addEventListener("click", (event) => event.detail && event.target.closest("button, summary")?.blur());
}

export function post(address, body) {
  return fetch(address, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
}

// The edits in a group of fields named `question`, `subdomain` and `A` to `E`, or null if there are none.
export function readEdits(fields, original) {
  const changed = (name, before) => (fields[name].value !== before ? fields[name].value : undefined);
  const options = original.options
    .map((text, position) => [LETTERS[position], changed(LETTERS[position], text)])
    .filter(([, text]) => text !== undefined);
  const question = changed("question", original.question);
  const subdomain = changed("subdomain", original.subdomain) || undefined;
  const edited = options.length || question !== undefined || subdomain;
  return edited ? { question, subdomain, options: Object.fromEntries(options) } : null;
}

export const LETTERS = "ABCDE";
