"use strict";

// Corpus text reaches the page only through this, and so stays text.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function once(make) {
  let made;
  return () => (made ??= make());
}

const numeral = (number) => number.toLocaleString("en");
