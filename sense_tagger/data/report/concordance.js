// Only one page of rows is ever in the document, which keeps a long concordance quick.
function startConcordance(box) {
  const PAGE = 25;
  const data = JSON.parse(box.querySelector("script").textContent);
  const control = (name) => box.querySelector(`[name=${name}]`);
  const every = [...data.left.keys()];
  const nameOf = (column, row) => data[column].names[data[column].codes[row]];
  const once = (make) => {
    let made;
    return () => (made ??= make());
  };

  // A pattern, since a lower-case copy of every line would make the first search slow.
  const patternFor = (text) =>
    new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/['‘’]/g, "['‘’]").replace(/\s+/g, " "), "i");
  const words = (text) => text.toLowerCase().match(/[\p{L}\p{N}\p{M}'’]+/gu) ?? [];
  function sortedBy(keyOf) {
    // Accents are set aside, so that "élan" stands with "elan" and not after "z".
    const keys = every.map((row) => keyOf(row).join(" ").normalize("NFD").replace(/[\u0300-\u036f]/g, ""));
    return [...every].sort((a, b) => (keys[a] < keys[b] ? -1 : +(keys[a] > keys[b])));
  }
  const orders = {
    corpus: () => every,
    left: once(() => sortedBy((row) => words(data.left[row].slice(-40)).reverse())),
    right: once(() => sortedBy((row) => words(data.right[row].slice(0, 40)))),
  };
  const texts = once(() => every.map((row) => data.left[row] + data.target[row] + data.right[row]));

  let found = every;
  let first = 0;

  function line(row) {
    const [sense, group, source] = ["sense", "group", "source"].map((column) => nameOf(column, row));
    const about = [!sense.startsWith(group) && group, nameOf("corpus", row), nameOf("title", row)];
    const item = element(
      "li",
      "",
      element("span", "left text", element("span", "", data.left[row])),
      element("b", "text", data.target[row]),
      element("span", "right text", data.right[row]),
      element("span", "answer", sense, " ", element("span", "quiet", source)),
      element("small", "", about.filter(Boolean).join(" · ")),
    );
    item.tabIndex = 0;
    item.addEventListener("click", () => getSelection().isCollapsed && item.classList.toggle("open"));
    item.addEventListener("keydown", (event) => event.key === "Enter" && item.classList.toggle("open"));
    return item;
  }

  function show(from) {
    first = from;
    const rows = found.slice(first, first + PAGE);
    const [start, end, total] = [first + 1, first + rows.length, found.length].map((n) => n.toLocaleString("en"));
    box.querySelector(".lines").replaceChildren(...rows.map(line));
    box.querySelector("[role=status]").textContent = rows.length
      ? `Lines ${start} to ${end} of ${total}.`
      : "No line matches.";
    control("previous").disabled = first === 0;
    control("next").disabled = first + PAGE >= found.length;
  }

  function filter() {
    found = orders[control("sort").value]();
    for (const column of ["corpus", "group", "sense", "source"]) {
      const wanted = control(column)?.value;
      if (wanted) found = found.filter((row) => data[column].codes[row] === +wanted);
    }
    if (control("search").value.trim()) {
      const [pattern, lines] = [patternFor(control("search").value), texts()];
      found = found.filter((row) => pattern.test(lines[row]));
    }
    show(0);
  }

  box.querySelector(".controls").addEventListener("input", filter);
  control("previous").addEventListener("click", () => show(first - PAGE));
  control("next").addEventListener("click", () => show(first + PAGE));
  filter();
}

document.querySelectorAll(".concordance").forEach(startConcordance);
