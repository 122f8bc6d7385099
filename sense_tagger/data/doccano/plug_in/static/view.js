// Draw a session into the page's template.

import { choiceButton, guideline, markChoice } from "./choices.js";
import { concordance } from "./concordance.js";
import { element, redraw } from "./elements.js";
import { endingMessage, remainingText, savingText, troubleMessage } from "./messages.js";
import { source, surroundings } from "./surroundings.js";

// With more choices than these, each gets one row, and then only its name.
const ROOMY = 8;
const COMPACT = 16;

export class View {
  // The line that is on the screen, which is the only one that a key may answer.
  line = null;
  // The surroundings that she asked for, as { uuid, found }. `found` is unset while they load.
  opened = null;
  hint = "";

  constructor(host) {
    this.root = document.getElementById("st-page").content.firstElementChild.cloneNode(true);
    const parts = [...this.root.querySelectorAll("[data-part]")];
    this.parts = Object.fromEntries(parts.map((part) => [part.dataset.part, part]));
    host.append(this.root);
  }

  get dialog() {
    return this.root.querySelector("dialog[open]");
  }

  draw(session) {
    const { trouble, refused, project, lines } = session;
    redraw(this.parts.trouble, [trouble, refused, !project], () => troubleMessage(session));
    this.parts.trouble.hidden = !trouble && !refused;
    this.root.classList.toggle("st-empty", !project);
    if (!project) return;

    const passage = session.passages.get(lines.current?.uuid);
    const hasMoved = this.line?.uuid !== (passage && lines.current.uuid);
    this.line = passage ? lines.current : null;
    if (this.opened?.uuid !== this.line?.uuid) this.opened = null;
    this.root.dataset.line = this.line?.id ?? "";
    this.#drawStatus(session);
    this.#drawChoices(project);
    this.#drawReading(session, passage);
    this.#drawFootnote(session);
    this.#drawTools(lines);
    // On a phone a long list scrolls, and Enter must never accept a choice that is out of sight.
    const marked = hasMoved && this.parts.choices.querySelector(".st-offered, .st-answer");
    if (marked) marked.scrollIntoView({ block: "nearest" });
  }

  #drawStatus(session) {
    const { position, progress, remaining, saving } = this.parts;
    const { all, current } = session.lines;
    const round = all.filter((line) => line.round === (current ?? all.at(-1)).round);
    position.textContent = current ? `Line ${round.indexOf(current) + 1} of ${round.length}` : "";
    progress.max = round.length || 1;
    progress.value = round.filter((line) => line.answer !== null).length;
    remaining.textContent = remainingText(session);
    saving.textContent = savingText(session);
    saving.className = session.trouble && session.unsaved.length ? "st-unsaved" : "";
  }

  #drawChoices(project) {
    const { choices, guidelineText } = this.parts;
    const number = project.choices.length;
    this.root.dataset.choices = number <= ROOMY ? "few" : number <= COMPACT ? "more" : "many";
    redraw(choices, project.choices, () => project.choices.map(choiceButton));
    markChoice(choices, this.line);
    redraw(guidelineText, [project.choices, project.guideline], () => guideline(project));
  }

  #drawReading(session, passage) {
    const { remark, concordance: box, surroundings: wider, ending } = this.parts;
    const found = this.opened?.found;
    this.root.classList.toggle("st-disputed", Boolean(passage?.disputed));
    redraw(remark, [passage?.remark, found?.source], () => [
      passage?.remark && element("strong", {}, passage.remark),
      found && element("span", {}, ...source(found.source)),
    ]);

    ending.hidden = Boolean(session.lines.current);
    if (!ending.hidden) {
      redraw(ending, [session.project, session.unsaved.length > 0], () => endingMessage(session));
    }
    box.hidden = !ending.hidden || Boolean(found);
    redraw(box, [passage, box.clientWidth, innerHeight], () =>
      passage && !box.hidden ? concordance(box, passage) : [],
    );

    const isNew = found && wider.hidden;
    wider.hidden = !found;
    redraw(wider, [found], () => (found ? surroundings(found) : []));
    if (isNew) {
      wider.scrollTop = wider.querySelector("mark").offsetTop - wider.clientHeight / 3;
      wider.focus({ preventScroll: true });
    }
  }

  #drawFootnote({ lines, project }) {
    const nameOf = (line) => project.choices.find(({ label }) => label === line?.answer)?.name;
    const [given, last] = [nameOf(this.line), nameOf(lines.all[lines.place - 1])];
    const note = this.line?.note;
    redraw(this.parts.footnote, [this.hint, given, last, note], () => [
      this.hint
        ? element("strong", {}, this.hint)
        : given
          ? element("strong", {}, `You answered ${given}. Another choice replaces it.`)
          : last && element("span", {}, `Previous line: ${last}`),
      note && element("span", { className: "st-noted" }, `Note: ${note}`),
    ]);
  }

  #drawTools(lines) {
    const usable = {
      back: lines.place > 0,
      forward: lines.canGoForward,
      surroundings: this.line,
      note: this.line,
      guideline: true,
    };
    for (const tool of this.root.querySelectorAll(".st-tools button")) {
      tool.disabled = !usable[tool.dataset.action];
    }
  }
}
