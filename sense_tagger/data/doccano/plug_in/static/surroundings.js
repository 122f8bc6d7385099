// The paragraphs round a line, with its source.

import { element } from "./elements.js";

export function surroundings({ left, target, right }) {
  const [before, after] = [left.split("\n"), right.split("\n")];
  const own = element("p", {}, before.pop(), element("mark", {}, target), after.shift());
  const paragraph = (text) => element("p", {}, text);
  return [...before.map(paragraph), own, ...after.map(paragraph)];
}

export function source({ title, author, year }) {
  const rest = [author, year].filter(Boolean).map((part) => `, ${part}`);
  return [element("cite", {}, title), ...rest];
}
