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

  // Dividing a line is slow, so one that lacks some of the letters is passed over first.
  function quickTestFor(letters) {
    const respelt = spellings.filter(([written, plain]) => plain.toLowerCase().includes(letters) && !written.toLowerCase().includes(letters));
    return new RegExp([letters, ...respelt.map(([written]) => written)].map(escaped).join("|"), "i");
  }

  const spacedForms = forms.map((form) => ` ${piecesOf(form).map((piece) => piece.text).join(" ")} `);

  // Gives null for an empty query. Else a function gives the matches in a line's left context,
  // target and right context. A phrase that holds the word must hold this very use of it.
  // Any other must come `within` so many words of it.
  return function search(query, within, besideTarget) {
    const wanted = parse(query);
    if (!wanted.length) return null;
    const spaced = ` ${wanted.join(" ").replaceAll("*", "")} `;
    const atTarget = !besideTarget && spacedForms.some((form) => spaced.includes(form));
    const tests = wanted.map(testFor);
    const letters = wanted.flatMap((each) => each.split("*")).filter((each) => /^[a-z0-9]+$/.test(each));
    const quickTests = letters.map(quickTestFor);

    function find(sides) {
      if (!quickTests.every((quick) => sides.some((text) => quick.test(text)))) return [];
      const pieces = sides.flatMap(piecesOf);
      const found = [];
      const [before, after] = [0, 2].map((side) => pieces.filter((each) => each.side === side && each.isWord && !each.joined));
      const [earliest, latest] = [before.at(-within)?.start ?? 0, after[within]?.start ?? Infinity];
      const isNear = ({ side, start }) => (side === 0 ? start >= earliest : side === 1 || start < latest);
      for (let first = 0; first + tests.length <= pieces.length; first++) {
        if (!tests.every((test, n) => test(pieces[first + n]))) continue;
        const match = pieces.slice(first, first + tests.length);
        const isCut = pieces[first].joined || pieces[first + tests.length]?.joined;
        if (atTarget ? !isCut && match.some((piece) => piece.side === 1) : match.some(isNear)) found.push(match);
      }
      return found;
    }
    return find;
  };
}
