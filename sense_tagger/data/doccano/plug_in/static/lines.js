// A project's lines as the annotator has them: their order, her place, and her changes.

const FIELDS = ["answer", "note"];
const isWaiting = (line) => line.answer === null;

export class Lines {
  // Those that were answered when first seen come first. The rest keep the server's order.
  all = [];
  // At `all.length` she is past the last line.
  place = 0;
  // The changes made here, laid over the server's word until that has caught up with them.
  #changes = [];
  #clockOffset = 0;
  #lastStamp = 0;

  get current() {
    return this.all[this.place];
  }

  get waiting() {
    return this.all.filter(isWaiting);
  }

  // Stamps follow the server's clock, so that those of two devices can be compared.
  setClock(now) {
    this.#clockOffset = now - Date.now();
  }

  update(fromServer, unsaved) {
    const current = this.current;
    const fresh = new Map(fromServer.map((line) => [line.uuid, line]));
    const changes = new Set([...this.#changes, ...unsaved]);
    this.#changes = [...changes].filter((change) => this.#apply(fresh.get(change.line), change));
    const known = new Set(this.all.map((line) => line.uuid));
    const added = fromServer.filter((line) => !known.has(line.uuid));
    this.all = [
      ...this.all.map((line) => fresh.get(line.uuid)).filter(Boolean),
      ...added.filter((line) => !isWaiting(line)),
      ...added.filter(isWaiting),
    ];
    this.place = this.all.findIndex((line) => line.uuid === current?.uuid);
    if (this.place < 0) this.resume();
  }

  #apply(line, change) {
    const field = FIELDS.find((name) => name in change);
    if (!line || line.stamps[field] >= change.stamp) return false;
    line[field] = change[field];
    line.stamps[field] = change.stamp;
    return true;
  }

  // Returns the change, which is still to be saved.
  change(line, field, value) {
    const now = Date.now() + this.#clockOffset;
    this.#lastStamp = Math.max(now, this.#lastStamp + 1, line.stamps[field] + 1);
    const change = { line: line.uuid, stamp: this.#lastStamp, [field]: value };
    this.#apply(
      this.all.find(({ uuid }) => uuid === line.uuid),
      change,
    );
    this.#changes.push(change);
    return change;
  }

  forget(refused) {
    this.#changes = this.#changes.filter((change) => change.stamp !== refused.stamp);
  }

  resume() {
    const first = this.all.findIndex(isWaiting);
    this.place = first < 0 ? this.all.length : first;
  }

  // No line that waits is ever passed, since a skipped blind line widens the study's interval.
  get canGoForward() {
    return Boolean(this.current) && !isWaiting(this.current);
  }

  forward() {
    if (!this.canGoForward) return;
    this.place += 1;
    if (!this.current || isWaiting(this.current)) this.resume();
  }

  back() {
    this.place = Math.max(0, this.place - 1);
  }

  revisit(id) {
    const place = this.all.findIndex((line) => line.id === id && !isWaiting(line));
    if (place >= 0) this.place = place;
  }
}
