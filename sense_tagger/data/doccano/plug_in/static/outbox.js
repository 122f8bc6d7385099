// One user's answers and notes that the server has not yet acknowledged.
//
// A change is { line, stamp, answer } or { line, stamp, note }. Each is an item of its own in the
// browser's storage, so that it outlives a reload and two tabs never overwrite each other's.

export class Outbox {
  #prefix;
  // The storage may be full or forbidden, and another tab may empty it.
  #held = new Map();

  constructor(user) {
    this.user = user;
    this.#prefix = `sense-tagger/unsaved/${user}/`;
  }

  #keyOf(change) {
    return `${this.#prefix}${change.line}/${change.stamp}`;
  }

  add(change) {
    this.#held.set(this.#keyOf(change), change);
    try {
      localStorage.setItem(this.#keyOf(change), JSON.stringify(change));
    } catch {
      // It is still held, and the page warns before it is closed.
    }
  }

  remove(change) {
    this.#held.delete(this.#keyOf(change));
    localStorage.removeItem(this.#keyOf(change));
  }

  // Take up what earlier visits and other tabs left.
  collect() {
    for (const [key, stored] of Object.entries(localStorage)) {
      if (key.startsWith(this.#prefix)) this.#held.set(key, JSON.parse(stored));
    }
  }

  get changes() {
    return [...this.#held.values()].sort((a, b) => a.stamp - b.stamp);
  }
}
