// What the page says of the work's progress, and of saving.

import { count, element, kbd } from "./elements.js";

const paragraph = (...children) => element("p", {}, ...children);
const heading = (text) => element("h2", {}, text);

function button(action, ...children) {
  const made = element("button", { type: "button" }, ...children);
  made.dataset.action = action;
  return made;
}

function unsavedText(changes) {
  const answers = new Set(changes.filter((change) => "answer" in change).map(({ line }) => line));
  return answers.size ? count(answers.size, "answer") : count(changes.length, "note");
}

export function savingText({ unsaved, trouble }) {
  if (!unsaved.length) return "All saved";
  return trouble ? `${unsavedText(unsaved)} not saved` : `Saving ${unsavedText(unsaved)}…`;
}

export function remainingText({ lines, project }) {
  const [waiting, later] = [lines.waiting.length, project.outlook.later];
  if (later)
    return `About ${count(Math.max(10, Math.round((waiting + later) / 10) * 10), "line")} to go`;
  return waiting ? `${count(waiting, "line")} waiting` : "";
}

export function troubleMessage({ trouble, refused, project }) {
  const kept = project ? " Your answers are kept in this browser until they can be saved." : "";
  if (trouble === "offline") return [`The server does not answer. Trying again…${kept}`];
  if (trouble === "login") return [`Your login has ended.${kept}`, button("logIn", "Log in again")];
  if (trouble === "denied") {
    return ["These lines are another account's, or were deleted.", button("logIn", "Log in")];
  }
  if (!refused) return [];
  const what = `${count(refused, "answer")} could not be saved: the line or choice was withdrawn.`;
  return [what, button("dismiss", "OK")];
}

export const nextProject = (project) => project.others.find((other) => other.waiting);

export function endingMessage({ project, unsaved }) {
  if (unsaved.length) {
    return [
      heading("That was the last line"),
      paragraph("Keep this page open until all is saved."),
    ];
  }
  const { done, command } = project.outlook;
  const next = nextProject(project);
  if (next) {
    const lines = `${count(next.waiting, "line")} of “${next.word}”`;
    return [
      heading(done ? `“${project.word}” is done` : "This round is finished"),
      paragraph(`Next: ${lines}, in ${next.name}.`),
      button("accept", kbd("Enter"), " Go on"),
    ];
  }
  const run = element("pre", {}, command);
  if (done) {
    return [
      heading("The work is done"),
      paragraph("No more lines are needed. For the figures:"),
      run,
    ];
  }
  if (project.watched) {
    const when = project.outlook.team ? "once everyone has finished" : "by itself";
    return [heading("The next round is coming"), paragraph(`It will appear here ${when}.`)];
  }
  return [
    heading("This round is finished"),
    paragraph("The next will appear here once you, or whoever sent you the link, have run:"),
    run,
  ];
}
