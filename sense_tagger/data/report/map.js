function startMap(figure) {
  const MARGIN = 10;
  const REACH = 16;
  const data = JSON.parse(figure.querySelector("script").textContent);
  const level = figure.querySelector("[name=level]");
  const picked = figure.querySelector(".picked");
  const canvases = [...figure.querySelectorAll("canvas")];
  const ring = element("span", "ring");
  const invitation = picked.firstChild;
  let visible = [];
  // Its panel's number and its own.
  let pinned = null;

  const markOf = (panel, point) => data.marks[level.value][panel.answer[level.value][point]];
  const unticked = (legend) =>
    new Set([...figure.querySelectorAll(`${legend} input:not(:checked)`)].map((box) => box.value));

  // Gives a function from a point to its pixel, as measuring the canvas for each point is slow.
  function placer(number) {
    const { x, y } = data.panels[number];
    const width = canvases[number].clientWidth - 2 * MARGIN;
    const height = canvases[number].clientHeight - 2 * MARGIN;
    return (point) => [MARGIN + x[point] * width, MARGIN + (1 - y[point]) * height];
  }

  function drawPoint(pen, [x, y], mark, finish, scale) {
    const radius = finish.radius * scale;
    pen.beginPath();
    for (const [across, up] of mark.shape) pen.lineTo(x + across * radius, y - up * radius);
    pen.closePath();
    pen.globalAlpha = finish.opacity;
    pen.fillStyle = finish.filled ? mark.colour : "white";
    pen.fill();
    if (finish.filled && !finish.edged) return;
    pen.strokeStyle = finish.edged ? data.ink : mark.colour;
    pen.lineWidth = (finish.edged ? 0.6 : 1.4) * scale;
    pen.stroke();
  }

  function draw() {
    const answers = unticked(`[data-level=${level.value}]`);
    const sources = unticked(".sources");
    for (const legend of figure.querySelectorAll("[data-level]")) {
      legend.hidden = legend.dataset.level !== level.value;
    }
    visible = data.panels.map((panel) =>
      [...panel.x.keys()]
        .filter((point) => !answers.has(markOf(panel, point).name))
        .filter((point) => !sources.has(data.finishes[panel.source[point]].name))
        .sort((a, b) => panel.source[a] - panel.source[b]),
    );
    canvases.forEach((canvas, number) => {
      const [panel, place] = [data.panels[number], placer(number)];
      // At least double, so that it is sharp on paper too.
      const density = Math.max(2, devicePixelRatio);
      const [width, height] = [canvas.clientWidth, canvas.clientHeight];
      Object.assign(canvas, { width: width * density, height: height * density });
      const pen = canvas.getContext("2d");
      pen.scale(density, density);
      const scale = Math.min(1.2, Math.max(0.75, width / 480));
      for (const point of visible[number]) {
        const finish = data.finishes[panel.source[point]];
        drawPoint(pen, place(point), markOf(panel, point), finish, scale);
      }
    });
    showPinned();
  }

  function showPoint(number, point) {
    const [canvas, panel] = [canvases[number], data.panels[number]];
    const [x, y] = placer(number)(point);
    canvas.after(ring);
    // In shares of the canvas, which has another size on paper.
    ring.style.left = `${(100 * x) / canvas.clientWidth}%`;
    ring.style.top = `${(100 * y) / canvas.clientHeight}%`;
    const [left, target, right, citation, row] = panel.lines?.[point] ?? [];
    const [group, sense] = ["group", "sense"].map((by) => data.marks[by][panel.answer[by][point]].answer);
    const about = [sense, !sense.startsWith(group) && group, data.finishes[panel.source[point]].name, citation];
    picked.replaceChildren(
      panel.lines
        ? element("span", "text", left, element("b", "", target), right)
        : element("span", "none", "This corpus’s lines are left out of this page."),
      element("small", "", about.filter(Boolean).join(" · ")),
    );
    if (!pinned) return;
    const unpin = element("button", "", "Unpin");
    unpin.addEventListener("click", () => pin(null));
    const link = Object.assign(element("a", "to-lines", "Show it in the concordance"), { href: linesAddress(data.word, { line: row }) });
    picked.append(element("p", "actions", unpin, Number.isInteger(row) ? link : ""));
  }

  function showPinned() {
    if (!visible[pinned?.[0]]?.includes(pinned[1])) pinned = null;
    figure.classList.toggle("pinned", Boolean(pinned));
    if (pinned) return showPoint(...pinned);
    ring.remove();
    picked.replaceChildren(invitation);
  }

  // A pinned point stays while the pointer moves on, so that its line can be read and copied.
  function pin(point) {
    pinned = point;
    showPinned();
    remember();
  }

  canvases.forEach((canvas, number) => {
    const nearestTo = (event) => {
      const place = placer(number);
      let [nearest, least] = [null, REACH];
      for (const point of visible[number]) {
        const [x, y] = place(point);
        const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
        if (distance <= least) [nearest, least] = [point, distance];
      }
      return nearest;
    };
    canvas.addEventListener("pointermove", (event) => {
      const point = pinned ? null : nearestTo(event);
      if (point !== null) showPoint(number, point);
    });
    canvas.addEventListener("click", (event) => {
      const point = nearestTo(event);
      pin(point === null || `${pinned}` === `${[number, point]}` ? null : [number, point]);
    });
    canvas.addEventListener("keydown", (event) => {
      const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      const across = data.panels[number].x;
      const points = [...visible[number]].sort((a, b) => across[a] - across[b]);
      if (!move || !points.length) return;
      event.preventDefault();
      const step = (pinned?.[0] === number ? points.indexOf(pinned[1]) : -1) + move;
      pin([number, points[Math.min(Math.max(step, 0), points.length - 1)]]);
    });
  });
  figure.addEventListener("keydown", (event) => event.key === "Escape" && pin(null));
  figure.addEventListener("change", () => {
    draw();
    remember();
  });

  const boxes = [...figure.querySelectorAll(".legend input")];
  const firstLevel = level.value;
  views.set(`map of ${data.word}`, {
    read: () => ({ level: level.value, ticked: boxes.map((box) => box.checked), pinned }),
    write(state) {
      level.value = state.level ?? firstLevel;
      boxes.forEach((box, place) => (box.checked = state.ticked?.[place] ?? true));
      pinned = state.pinned ?? null;
      draw();
    },
  });
  new ResizeObserver(draw).observe(figure.querySelector(".panels"));
}

document.querySelectorAll(".map").forEach(startMap);
