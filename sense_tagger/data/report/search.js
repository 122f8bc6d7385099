// Whole words and phrases in a line, spelt and divided as report/tokens.py does for the n-grams.
function makeSearch({ word, stretch, spellings, forms }) {
  const plainOf = new Map(spellings);
  const [STRETCH, PIECE] = [new RegExp(stretch, "g"), new RegExp(`(${word})|\\S`, "g")];
  const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

  // Words and punctuation marks, each with its place. "God's" is three, and the last two are
  // `joined` to the one before, as an n-gram has them in one token.
  function piecesOf(text, side) {
    const pieces = [];
    for (const { 0: written, index: start } of text.matchAll(STRETCH)) {
      const [lower, plain] = [written.toLowerCase(), (plainOf.get(written) ?? written).toLowerCase()];
      let [from, last, beforeLast] = [0, null, null];
      for (const { 0: text, 1: isWord, index } of plain.matchAll(PIECE)) {
        const at = lower.length === plain.length ? index : lower.indexOf(text, from);
        const [begin, end] = at < 0 ? [from, written.length] : [at, (from = at + text.length)];
        const piece = { text, isWord, index, side, start: start + begin, end: start + end, joined: false };
        if (isWord && beforeLast?.isWord && "'-".includes(last.text) && index === beforeLast.index + beforeLast.text.length + 1) {
          piece.joined = last.joined = true;
        }
        pieces.push(piece);
        [beforeLast, last] = [last, piece];
      }
    }
    return pieces;
  }

  function parse(query) {
    const byLetter = (text) => [...text].map((letter) => plainOf.get(letter) ?? letter).join("");
    const respelt = (text) => text.replace(STRETCH, (each) => plainOf.get(each) ?? byLetter(each.replaceAll("--", " - ")));
    // A star stands for any letters. The text has none, since stars and underscores mark italics.
    const plain = query.split("*").map((part) => respelt(part).replaceAll("_", "")).join("*");
    return plain.toLowerCase().match(new RegExp(`(?:\\*|(?=(${word}))\\1)+|\\S`, "g")) ?? [];
  }

  function testFor(wanted) {
    if (!wanted.includes("*")) return (piece) => piece.text === wanted;
    const parts = wanted.split("*");
    const [first, last] = [parts.shift(), parts.pop()];
    return ({ text, isWord }) => {
      let from = isWord && text.startsWith(first) ? first.length : -1;
      for (const part of parts) {
        const at = from < 0 ? -1 : text.indexOf(part, from);
        from = at < 0 ? -1 : at + part.length;
      }
      return from >= 0 && text.slice(from).endsWith(last);
    };
  }

  // Dividing a line is slow, so one that plainly lacks a word is passed over first.
  function quickTestFor(wanted) {
    const longest = wanted.split(/[^a-z0-9]/).sort((a, b) => b.length - a.length)[0];
    const whole = longest === wanted ? `(?<![a-z0-9])${longest}(?![a-z0-9])` : longest;
    const plainly = new RegExp(whole, "i");
    const respelt = spellings.filter(([written, plain]) => plainly.test(plain) && !plainly.test(written));
    return new RegExp([whole, ...respelt.map(([written]) => escaped(written))].join("|"), "i");
  }

  // The text within so many spaces of the target.
  function narrowed([left, target, right], spaces) {
    let [start, end] = [left.length, 0];
    for (let n = 0; n < spaces && start > 0; n++) start = left.lastIndexOf(" ", start - 1);
    for (let n = 0; n < spaces && end >= 0; n++) end = right.indexOf(" ", end + 1);
    return [left.slice(Math.max(start, 0)), target, end < 0 ? right : right.slice(0, end)];
  }

  const spacedForms = forms.map((form) => ` ${piecesOf(form).map((piece) => piece.text).join(" ")} `);

  // Null for an empty query. Its two functions take a line's left context, target and right context.
  // A phrase that holds the word must hold this very use of it. Any other must come `within` so
  // many words of it, as must a form of the word that is sought `besideTarget`.
  return function search(query, within, besideTarget) {
    const wanted = parse(query);
    if (!wanted.length) return null;
    const spaced = ` ${wanted.join(" ").replaceAll("*", "")} `;
    const atTarget = !besideTarget && spacedForms.some((form) => spaced.includes(form));
    const [tests, quickTests] = [wanted.map(testFor), wanted.map(quickTestFor)];

    function nearness(pieces) {
      if (within === Infinity) return () => true;
      const [before, after] = [0, 2].map((side) => pieces.filter((each) => each.side === side && each.isWord && !each.joined));
      const [earliest, latest] = [before.at(-within)?.start ?? 0, after[within]?.start ?? Infinity];
      return ({ side, start }) => (side === 0 ? start >= earliest : side === 1 || start < latest);
    }

    function matchesIn(sides) {
      const [pieces, found] = [sides.flatMap(piecesOf), []];
      const isNear = nearness(pieces);
      for (let first = 0; first + tests.length <= pieces.length; first++) {
        if (!tests.every((test, n) => test(pieces[first + n]))) continue;
        const match = pieces.slice(first, first + tests.length);
        const isCut = pieces[first].joined || pieces[first + tests.length]?.joined;
        if (atTarget ? !isCut && match.some((piece) => piece.side === 1) : match.some(isNear)) found.push(match);
      }
      return found;
    }

    function isIn(line) {
      const sides = atTarget ? narrowed(line, 2 * wanted.length + 2) : line;
      return quickTests.every((quick) => sides.some((text) => quick.test(text))) && matchesIn(sides).length > 0;
    }
    return { matchesIn, isIn };
  };
}
