// Note how each element looks now. The function that this returns stamps what has changed since, and what is green or red.
() => {
  const still = new CSSStyleSheet();
  still.replaceSync("*, ::before, ::after { transition: none !important; }");
  document.adoptedStyleSheets.push(still);

  const COLOURS = ["color", "backgroundColor", "borderTopColor", "borderLeftColor"];
  const OTHERS = ["fontWeight", "fontStyle", "textDecorationLine", "backgroundImage"];
  const elements = () => [...document.body.querySelectorAll("*")];
  const describe = (element) => {
    const style = getComputedStyle(element);
    const marks = ["::before", "::after"].map((side) => getComputedStyle(element, side).content);
    return [...[...COLOURS, ...OTHERS].map((name) => style[name]), ...marks].join("|");
  };
  const split = (colour) => (colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : [0, 0, 0]);
  const isGreen = (colour) => {
    const [red, green, blue, alpha = 1] = split(colour);
    return alpha > 0 && green > red + 12 && green > blue + 8;
  };

  const isRed = (colour) => {
    const [red, green, blue, alpha = 1] = split(colour);
    return alpha > 0 && red > green + 12 && Math.abs(green - blue) < (red - green) / 2;
  };

  const before = new Map(elements().map((element) => [element, describe(element)]));
  return () => {
    const looks = elements().map((element) => {
      const style = getComputedStyle(element);
      const revealed = before.has(element) && before.get(element) !== describe(element);
      const colours = COLOURS.map((name) => style[name]);
      return [element, revealed, colours.some(isGreen), colours.some(isRed)];
    });
    for (const [element, revealed, green, red] of looks) {
      element.toggleAttribute("data-revealed", revealed);
      element.toggleAttribute("data-green", green);
      element.toggleAttribute("data-red", red);
      // Saved HTML does not show a box that a script has ticked.
      if (element instanceof HTMLInputElement) element.toggleAttribute("checked", element.checked);
    }
  };
}
