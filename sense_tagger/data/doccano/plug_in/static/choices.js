// The choices, as buttons and in the guideline, under the same names and keys.

import { element, kbd } from "./elements.js";
import { keyName } from "./keys.js";

function keyOf(choice) {
  const key = kbd(choice.key ? keyName(choice.key) : "·");
  key.className = "st-key";
  key.style.setProperty("--colour", choice.colour);
  return key;
}

export function choiceButton(choice) {
  const button = element(
    "button",
    { type: "button", title: `${choice.name}: ${choice.meaning}` },
    keyOf(choice),
    element(
      "span",
      { className: "st-wording" },
      element("b", {}, choice.name),
      " ",
      element("span", { className: "st-meaning" }, choice.meaning),
    ),
    element("span", { className: "st-badge" }),
  );
  button.dataset.label = choice.label;
  return button;
}

export function markChoice(list, line) {
  for (const button of list.children) {
    const label = Number(button.dataset.label);
    const isAnswer = label === line?.answer;
    const isOffered = line?.answer === null && label === line.preLabel;
    button.disabled = !line;
    button.className = isAnswer ? "st-answer" : isOffered ? "st-offered" : "";
    button.ariaPressed = String(isAnswer);
    button.lastChild.textContent = isAnswer ? "✓" : isOffered ? "Enter" : "";
  }
}

function explanation(choice) {
  if (!choice.senses.length) return [choice.meaning];
  return choice.senses.map(({ name, meaning, examples }) =>
    element(
      "div",
      {},
      choice.senses.length > 1 || !choice.name.startsWith(name)
        ? element("b", {}, `${name}: `)
        : "",
      `${meaning} `,
      element("i", {}, examples.join(" ")),
    ),
  );
}

export function guideline({ word, choices, guideline: html }) {
  const row = (choice) =>
    element(
      "tr",
      {},
      element("td", {}, keyOf(choice)),
      element("th", {}, choice.name),
      element("td", {}, ...explanation(choice)),
    );
  // The command made this HTML from Markdown, and escaped any HTML in that.
  const advice = element("div", { innerHTML: html });
  // The advice speaks of senses, of which one choice may stand for several.
  for (const code of advice.querySelectorAll("code")) {
    const choice = choices.find(({ senses }) =>
      senses.some(({ name }) => name === code.textContent),
    );
    if (choice) code.prepend(keyOf(choice));
  }
  return [
    element("h2", {}, "The senses of ", element("i", {}, word)),
    element("table", {}, ...choices.map(row)),
    advice,
  ];
}
