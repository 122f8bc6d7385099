// Set a passage so that its target is always at the same spot.
//
// A browser fills rows forwards, so the text before the target is broken into rows here, backwards.

import { element } from "./elements.js";

const ruler = document.createElement("canvas").getContext("2d");
const sentences = new Intl.Segmenter("en", { granularity: "sentence" });
// After a space, or after a character of a script that has no spaces.
const BREAK = /\s|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu;
// The browser would end a sentence at each initial, and at "Dr." or "pp.".
const ABBREVIATION_STOP = /(?<=(?<!\p{L})(?:\p{L}|\p{Lu}\p{Ll}{1,3}|pp|cf|ff|vol))\./gu;
const RIGHT_TO_LEFT = /^\P{L}*[\p{sc=Arabic}\p{sc=Hebrew}]/u;

// Where each row of `text` starts, from the last row up.
function rowStarts(text, lastWidth, width, most) {
  const breaks = [0, ...[...text.matchAll(BREAK)].map((found) => found.index + found[0].length)];
  const starts = [];
  for (let end = text.length; starts.length < most && (end > 0 || !starts.length);) {
    const room = starts.length ? width : lastWidth;
    const before = breaks.filter((at) => at < end);
    const tooLong = before.findLastIndex(
      (at) => ruler.measureText(text.slice(at, end)).width > room,
    );
    // A word too long for the target's own row goes above it. Elsewhere it has to be cut off.
    end = before[tooLong + 1] ?? (starts.length ? before.at(-1) : end);
    starts.push(end);
  }
  return starts;
}

export function concordance(box, { left, target, right }) {
  const text = left + target + right;
  const own = sentences.segment(text.replace(ABBREVIATION_STOP, ",")).containing(left.length);
  const [ownStart, ownEnd] = [own.index, own.index + own.segment.length];
  // The target's own sentence is set darker than its neighbours.
  const pieces = (from, to) => {
    const [start, end] = [ownStart, ownEnd].map((at) => Math.min(Math.max(at, from), to));
    const near = element("span", { className: "st-own" }, text.slice(start, end));
    return [text.slice(from, start), near, text.slice(end, to)];
  };

  const style = getComputedStyle(box);
  ruler.font = `${style.fontSize} ${style.fontFamily}`;
  const lead = Number(style.getPropertyValue("--lead")) * box.clientWidth;
  const rowsAbove = Number(style.getPropertyValue("--rows-above"));
  const starts = rowStarts(left, lead, box.clientWidth, rowsAbove + 1);
  const above = starts
    .slice(1)
    .map((start, row) => element("div", {}, ...pieces(start, starts[row])))
    .reverse();
  const dir = RIGHT_TO_LEFT.test(target) ? "rtl" : "ltr";
  return [
    element("div", { className: "st-above", dir }, ...above),
    element(
      "div",
      { className: "st-onward", dir },
      element("span", { className: "st-lead" }, ...pieces(starts[0], left.length)),
      element("mark", {}, target),
      ...pieces(left.length + target.length, text.length),
    ),
  ];
}
