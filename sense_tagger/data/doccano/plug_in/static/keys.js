// What a key press means. Letters and digits are the choices', so commands have neither.

const COMMANDS = {
  Enter: "accept",
  Backspace: "back",
  ArrowLeft: "back",
  ArrowRight: "forward",
  End: "resume",
  Escape: "close",
  " ": "surroundings",
  "+": "note",
  "?": "guideline",
};

// Returns { command } or { choiceKey }, or null for a key that is the browser's.
export function meaningOf(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return null;
  if (Object.hasOwn(COMMANDS, event.key)) return { command: COMMANDS[event.key] };
  // Where a layout has no Latin letter or digit on a key, its place on the keyboard decides.
  const character = /^[a-z0-9]$/i.test(event.key)
    ? event.key
    : event.code.match(event.shiftKey ? /^Key(.)$/ : /^(?:Key|Digit)(.)$/)?.[1];
  if (!character) return null;
  // By Shift and not by case, so that Caps Lock changes no answer.
  return { choiceKey: event.shiftKey ? character.toUpperCase() : character.toLowerCase() };
}

export const keyName = (key) => (/[A-Z]/.test(key) ? `⇧${key.toLowerCase()}` : key);
