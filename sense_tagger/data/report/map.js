"use strict";

// Corpus text reaches the page only through this, and so stays text.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function startMap(figure) {
  const MARGIN = 10;
  const REACH = 16;
  const data = JSON.parse(figure.querySelector("script").textContent);
  const level = figure.querySelector("[name=level]");
  const picked = figure.querySelector(".picked");
  const canvases = [...figure.querySelectorAll("canvas")];
  const ring = element("span", "ring");
  let visible = [];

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
    ring.remove();
  }

  function pick(number, point) {
    const [canvas, panel] = [canvases[number], data.panels[number]];
    const [x, y] = placer(number)(point);
    canvas.after(ring);
    ring.style.left = `${canvas.offsetLeft + canvas.clientLeft + x}px`;
    ring.style.top = `${canvas.offsetTop + canvas.clientTop + y}px`;
    const [left, target, right, title] = panel.lines?.[point] ?? [];
    const [group, sense] = ["group", "sense"].map((by) => data.marks[by][panel.answer[by][point]].answer);
    const about = [sense, !sense.startsWith(group) && group, data.finishes[panel.source[point]].name, title];
    picked.replaceChildren(
      panel.lines
        ? element("span", "text", left, element("b", "", target), right)
        : element("span", "none", "This corpus’s lines are left out of this page."),
      element("small", "", about.filter(Boolean).join(" · ")),
    );
  }

  canvases.forEach((canvas, number) => {
    let step = -1;
    const pickNearest = (event) => {
      const place = placer(number);
      let [nearest, least] = [null, REACH];
      for (const point of visible[number]) {
        const [x, y] = place(point);
        const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
        if (distance <= least) [nearest, least] = [point, distance];
      }
      if (nearest !== null) pick(number, nearest);
    };
    canvas.addEventListener("pointermove", pickNearest);
    canvas.addEventListener("pointerdown", pickNearest);
    canvas.addEventListener("keydown", (event) => {
      const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      const across = data.panels[number].x;
      const points = [...visible[number]].sort((a, b) => across[a] - across[b]);
      if (!move || !points.length) return;
      event.preventDefault();
      step = Math.min(Math.max(step + move, 0), points.length - 1);
      pick(number, points[step]);
    });
  });
  figure.addEventListener("change", draw);
  new ResizeObserver(draw).observe(figure.querySelector(".panels"));
}

document.querySelectorAll(".map").forEach(startMap);
