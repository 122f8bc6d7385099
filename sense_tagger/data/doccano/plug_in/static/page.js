// The annotation page: turn keys, clicks and taps into changes of the session.

import { meaningOf } from "./keys.js";
import { nextProject } from "./messages.js";
import { Session } from "./session.js";
import { View } from "./view.js";

// Holding any other key down would answer lines unseen.
const REPEATABLE = new Set(["back", "forward"]);

// Returns the function that closes the page.
export function openPage(host, projectId, lineId, { goToProject, goToLogin }) {
  const view = new View(host);
  const { note: noteDialog, noteText, guideline, guidelineText } = view.parts;
  const session = new Session(projectId, onNews);
  const { lines } = session;
  let hasBegun = false;
  let noted = null;

  function onNews() {
    if (session.project && !hasBegun) {
      hasBegun = true;
      lines.revisit(lineId);
      const elsewhere = !lines.current && nextProject(session.project);
      if (elsewhere) return goToProject(elsewhere.id);
    }
    view.draw(session);
  }

  function answer(label) {
    if (!view.line) return;
    if (label !== view.line.answer) session.change(view.line, "answer", label);
    lines.forward();
  }

  const actions = {
    accept() {
      if (!lines.current) {
        const next = !session.unsaved.length && nextProject(session.project);
        if (next) goToProject(next.id);
        return;
      }
      const offered = session.project.choices.find(({ label }) => label === view.line?.preLabel);
      const label = view.line?.answer ?? offered?.label;
      if (label) answer(label);
      else view.hint = "This line has no suggestion. Press the key of a choice.";
    },
    back: () => lines.back(),
    forward() {
      if (view.line && !lines.canGoForward)
        view.hint = "Answer this line first. Unsure is an answer.";
      lines.forward();
    },
    resume: () => lines.resume(),
    close: () => (view.opened = null),
    async surroundings() {
      if (view.opened || !view.line) return actions.close();
      const opened = (view.opened = { uuid: view.line.uuid });
      try {
        opened.found = await session.surroundings(view.line);
      } catch {
        if (view.opened !== opened) return;
        view.opened = null;
        view.hint = "The context could not be fetched from the server.";
      }
      view.draw(session);
    },
    note() {
      if (!(noted = view.line)) return;
      noteText.value = noted.note;
      noteDialog.showModal();
    },
    guideline() {
      guideline.showModal();
      guidelineText.focus();
    },
    dismiss: () => (session.refused = 0),
    logIn: goToLogin,
  };

  function act(action) {
    view.hint = "";
    action();
    view.draw(session);
    session.wake();
  }

  // At once, and not on the dialog's close event, which comes after any keys that follow quickly.
  function keepNote() {
    const text = noteText.value.trim();
    if (noted && text !== noted.note) act(() => session.change(noted, "note", text));
    noted = null;
  }

  function onKey(event) {
    const meaning = meaningOf(event);
    if (view.dialog === guideline && meaning?.command === "guideline" && !event.repeat) {
      event.preventDefault();
      return guideline.close();
    }
    if (view.dialog || !meaning || !session.project) return;
    // Someone who has tabbed to a button, or into Doccano's menus, means that by Enter and Space.
    const control = event.target.closest("button, a, [role=menu], [role=menuitem]");
    if (control && ["accept", "surroundings"].includes(meaning.command)) return;
    event.preventDefault();
    if (event.repeat && !REPEATABLE.has(meaning.command)) return;
    const choice = session.project.choices.find(({ key }) => key === meaning.choiceKey);
    if (meaning.command) act(actions[meaning.command]);
    else if (choice) act(() => answer(choice.label));
  }

  function onClick(event) {
    const { label, action } = event.target.closest("button")?.dataset ?? {};
    // The second half of a double click would answer the next line unseen.
    const isDouble = event.detail > 1 && event.pointerType !== "touch";
    if (label && !isDouble) act(() => answer(Number(label)));
    else if (action) act(actions[action]);
    else if (event.target.matches("dialog")) {
      keepNote();
      event.target.close();
    }
  }

  const listening = new AbortController();
  const on = (target, type, listener) =>
    target.addEventListener(type, listener, { signal: listening.signal });
  on(window, "keydown", onKey);
  on(view.root, "click", onClick);
  // A clicked button must not keep the focus, or the next Enter would press it again.
  on(view.root, "mousedown", (event) => event.target.closest("button") && event.preventDefault());
  on(document, "click", (event) => event.detail && event.target.closest("header button")?.blur());
  on(noteDialog, "submit", keepNote);
  on(noteDialog, "cancel", keepNote);
  on(window, "resize", () => view.draw(session));
  on(window, "online", () => session.wake());
  on(window, "beforeunload", (event) => {
    keepNote();
    if (session.unsaved.length) event.preventDefault();
  });
  view.draw(session);

  return () => {
    keepNote();
    listening.abort();
    session.close();
  };
}
