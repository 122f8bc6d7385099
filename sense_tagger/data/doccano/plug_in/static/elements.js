// Build elements. A string always becomes text, never markup.

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const kbd = (name) => element("kbd", {}, name);

export const count = (number, noun) =>
  `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Rebuilding what has not changed would drop a selection, or a click that is half done.
const drawnFrom = new WeakMap();

export function redraw(part, source, build) {
  const description = JSON.stringify(source);
  if (drawnFrom.get(part) === description) return;
  drawnFrom.set(part, description);
  part.replaceChildren(...build().filter(Boolean));
}
