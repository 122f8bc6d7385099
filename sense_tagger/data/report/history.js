// What the maps and concordances show is kept in the browser's history, so that Back and Reload
// bring back the controls and the lines together. A concordance's filters are also in the address.

// By name. Each has `read()` and `write(state)`, and a concordance has `reveal()`.
const views = new Map();

const linesAddress = (word, state) => `#${new URLSearchParams({ word, ...state })}`;

function remember(address) {
  const states = Object.fromEntries([...views].map(([name, view]) => [name, view.read()]));
  try {
    history.replaceState(states, "", address);
  } catch {
    // Safari limits how often this may be done. The next change will be kept.
  }
}

function followAddress() {
  const { word, ...state } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const view = views.get(`lines of ${word}`);
  view?.write(state);
  view?.reveal();
  remember();
}

function restore() {
  if (!history.state) return followAddress();
  for (const [name, view] of views) view.write(history.state[name] ?? {});
}

addEventListener("DOMContentLoaded", restore);
addEventListener("popstate", restore);
addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#word="]');
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  history.pushState(null, "", link.getAttribute("href"));
  followAddress();
});
