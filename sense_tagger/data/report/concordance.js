// Only one page of rows is ever in the document, which keeps a long concordance quick.
function startConcordance(box) {
  const PAGE = 25;
  // Characters to each side of the target.
  const IN_VIEW = 34;
  const data = JSON.parse(box.querySelector("script").textContent);
  const control = (name) => box.querySelector(`[name=${name}]`);
  const controls = [...box.querySelectorAll(".controls :is(input, select)")];
  const filters = controls.filter((each) => each.name in data.columns);
  const selections = new Map(data.selections.map(([name, rows]) => [name, new Map(rows)]));
  const searchFor = makeSearch(data.search);
  const every = [...data.left.keys()];
  const codeOf = (column, row) => data.columns[column].codes[row] ?? 0;
  const nameOf = (column, row) => data.columns[column].names[codeOf(column, row)];
  const known = (column, row) => column in data.columns && nameOf(column, row) !== data.none && nameOf(column, row);
  const sidesOf = (row) => [data.left[row], data.target[row], data.right[row]];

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
    year: once(() => [...every].sort((a, b) => codeOf("year", a) - codeOf("year", b))),
  };

  let [found, first, search, selection] = [every, 0, null, null];
  // The row that a point on the map led to.
  let sought = null;

  // Each side's text, with what matched in <mark>.
  function marked(row) {
    const matches = search?.matchesIn(sidesOf(row)) ?? [];
    return sidesOf(row).map((text, side) => {
      const parts = [];
      let from = 0;
      for (const match of matches) {
        const own = match.filter((piece) => piece.side === side);
        if (!own.length) continue;
        const start = match[0].side < side ? 0 : Math.max(from, own[0].start);
        const end = match.at(-1).side > side ? text.length : Math.max(start, own.at(-1).end);
        if (start >= from && end > start) {
          parts.push(text.slice(from, start), element("mark", "", text.slice(start, end)));
          from = end;
        }
      }
      return [...parts, text.slice(from)];
    });
  }

  // A match far from the target is drawn into the row, by folding away some words between them.
  function folded([left, target, right]) {
    const reach = (gap, mark) => (mark ? gap.length + mark.textContent.length : Infinity);
    const [toLeft, toRight] = [reach(left.at(-1), left.at(-2)), reach(right[0], right[1])];
    if (target.length > 1 || toLeft === toRight && toLeft === Infinity || Math.min(toLeft, toRight) <= IN_VIEW) {
      return [left, target, right];
    }
    if (toLeft < toRight) {
      const [, gap, near] = left.at(-1).match(/^(.*?)((?: .{0,15})?)$/s);
      return [[...left.slice(0, -1), gap && element("span", "gap", gap), near], target, right];
    }
    const [, near, gap] = right[0].match(/^((?:.{0,15} )?)(.*)$/s);
    return [left, target, [near, gap && element("span", "gap", gap), ...right.slice(1)]];
  }

  function line(row) {
    const [left, target, right] = folded(marked(row));
    const [sense, group] = [nameOf("sense", row), nameOf("group", row)];
    const source = nameOf("blind", row) === "yes" ? "labelled blind" : nameOf("source", row);
    const cited = ["author", "year", "document"].map((column) => known(column, row)).filter(Boolean);
    if (!cited.length || data.columns.corpus.codes.length) cited.unshift(nameOf("corpus", row));
    const fields = ["part", "pos", "construction", "object", "negated"].filter((column) => known(column, row));
    const about = [
      !sense.startsWith(group) && group,
      ...fields.map((column) => `${data.columns[column].label.toLowerCase()}: ${nameOf(column, row)}`),
      nameOf("learned", row) === "yes" && "the model has learned this passage",
    ];
    const remark = selection?.get(row);
    const item = element(
      "li",
      row === sought ? "open sought" : "",
      element("span", "left text", element("span", "", ...left)),
      element("b", "text", ...target),
      element("span", "right text", ...right),
      element("span", "answer", sense, " ", element("span", "quiet", source)),
      Object.assign(element("cite", "", cited.join(", ")), { title: cited.join(", ") }),
      remark ? element("span", "remark", remark) : "",
      element("small", "", about.filter(Boolean).join(" · ")),
    );
    item.tabIndex = 0;
    item.addEventListener("click", () => getSelection().isCollapsed && item.classList.toggle("open"));
    item.addEventListener("keydown", (event) => event.key === "Enter" && item.classList.toggle("open"));
    return item;
  }

  // A line whose only match still lies beyond the edge of its row is shown whole.
  function bareMatches() {
    const isInView = (mark) => {
      const [own, side] = [mark, mark.closest(".text")].map((each) => each.getBoundingClientRect());
      const margin = mark.closest("b") ? 0 : 20;
      return mark.closest(".left") ? own.left >= side.left + margin : own.right <= side.right - margin + 1;
    };
    const cut = [...box.querySelectorAll(".lines li:has(mark)")].filter((item) => ![...item.querySelectorAll("mark")].some(isInView));
    for (const item of cut) item.classList.add("open");
  }

  function show(from) {
    first = Math.max(0, Math.min(from, found.length - 1));
    first -= first % PAGE;
    const rows = found.slice(first, first + PAGE);
    const [start, end, total] = [first + 1, first + rows.length, found.length].map(numeral);
    box.querySelector(".lines").replaceChildren(...rows.map(line));
    box.querySelector("[role=status]").textContent = rows.length ? `Lines ${start} to ${end} of ${total}.` : "No line matches.";
    control("previous").disabled = first === 0;
    control("next").disabled = first + PAGE >= found.length;
    if (search) bareMatches();
  }

  const isSet = (each) => (each.selectedOptions ? each.selectedIndex > 0 : each.value.trim() !== "");
  const shownValue = (each) => (each.selectedOptions ? each.selectedOptions[0].textContent : each.value.trim());

  // In words, which also serve on paper, where the controls are not shown.
  function describe() {
    const quoted = (each) => (each.name === "search" ? `“${shownValue(each)}”` : shownValue(each));
    const named = controls.filter(isSet).map((each) => `${each.dataset.label}: ${quoted(each)}`);
    const total = numeral(every.length);
    box.querySelector(".chosen").textContent = found.length < every.length ? `${numeral(found.length)} of ${total}` : `All ${total}`;
    box.querySelector(".named").textContent = named.length ? `${named.join("; ")}.` : "";
    control("reset").hidden = !named.length;
    for (const label of box.querySelectorAll(".on-demand")) label.hidden = !label.control.value;
    const bySense = ["group", "sense"].some((name) => control(name)?.value) && !selection;
    box.querySelector(".uncorrected").hidden = !bySense || found.every((row) => nameOf("source", row) === "labelled by a person");
  }

  function filter() {
    found = orders[control("sort").value]();
    selection = selections.get(control("only")?.value);
    if (selection) found = found.filter((row) => selection.has(row));
    for (const { name, value } of filters.filter(isSet)) found = found.filter((row) => codeOf(name, row) === +value);
    // A selection has chosen its lines already, and a collocate may be a form of the word.
    search = searchFor(control("search").value, +control("within").value || Infinity, Boolean(selection));
    if (search) found = found.filter((row) => search.isIn(sidesOf(row)));
    describe();
  }

  function read() {
    const state = controls.filter(isSet).map((each) => [each.name, filters.includes(each) ? shownValue(each) : each.value]);
    if (sought !== null) state.push(["line", `${sought}`]);
    else if (first) state.push(["from", `${first}`]);
    return Object.fromEntries(state);
  }

  function write(state) {
    for (const each of controls) {
      const wanted = state[each.name] ?? "";
      const code = filters.includes(each) ? data.columns[each.name].names.indexOf(wanted) : null;
      each.value = code ?? wanted;
      if (each.selectedIndex < 0) each.selectedIndex = 0;
    }
    sought = "line" in state ? +state.line : null;
    filter();
    show(sought === null ? +state.from || 0 : found.indexOf(sought));
  }

  function reveal() {
    const item = box.querySelector(".sought");
    (item ?? box.closest("section")).scrollIntoView({ block: item ? "center" : "start" });
    (item ?? box.querySelector(".summary")).focus({ preventScroll: true });
  }

  function turnTo(from) {
    sought = null;
    show(from);
    remember(linesAddress(data.word, read()));
  }

  for (const each of filters) {
    data.columns[each.name].names.forEach((name, code) => each.add(new Option(name, code)));
  }
  for (const name of selections.keys()) control("only").add(new Option(name, name));
  box.querySelector(".controls").addEventListener("input", () => {
    filter();
    turnTo(0);
  });
  control("previous").addEventListener("click", () => turnTo(first - PAGE));
  control("next").addEventListener("click", () => turnTo(first + PAGE));
  control("reset").addEventListener("click", () => {
    write({});
    turnTo(0);
  });
  views.set(`lines of ${data.word}`, { read, write, reveal });
  write({});
}

document.querySelectorAll(".concordance").forEach(startConcordance);
