// Keep the page and the server in step, in the background. No key ever waits for the network.

import { get, needsLogin, post } from "./api.js";
import { Lines } from "./lines.js";
import { logInByLink } from "./login.js";
import { Outbox } from "./outbox.js";

const API = "/v1/sense-tagger";
const BATCH = 50;
// Passages to each side of her place. Twice as many are fetched once one of these is missing.
const BEHIND = 20;
const AHEAD = 100;
const REFRESH_MS = { working: 5000, waiting: 1000, expecting: 250 };
const RETRY_MS = 1000;
const LOGIN_MS = 10000;

export class Session {
  lines = new Lines();
  passages = new Map();
  // The server's last word on the project: its choices, guideline and outlook.
  project = null;
  outbox = null;
  // Why the server cannot be used now: "offline", "login" or "denied".
  trouble = null;
  // How many changes were for lines or choices that the server no longer has.
  refused = 0;

  #path;
  #onChange;
  #refreshedAt = -Infinity;
  #loggedInAt = -Infinity;
  #isClosed = false;
  #wake = () => {};

  constructor(projectId, onChange) {
    this.#path = `${API}/projects/${projectId}`;
    this.#onChange = onChange;
    this.#run();
  }

  get unsaved() {
    return this.outbox?.changes ?? [];
  }

  change(line, field, value) {
    this.outbox.add(this.lines.change(line, field, value));
    this.wake();
  }

  surroundings(line) {
    return get(`${this.#path}/surroundings/${line.id}`);
  }

  wake() {
    this.#wake();
  }

  close() {
    this.#isClosed = true;
    this.wake();
  }

  async #run() {
    // What is unsaved still goes out when she has moved to another of Doccano's pages.
    while (!this.#isClosed || (this.unsaved.length && !this.trouble)) {
      try {
        await this.#step();
        this.trouble = null;
      } catch (error) {
        if (needsLogin(error) && (await this.#logInAgain())) continue;
        this.trouble = needsLogin(error) ? "login" : error.status === 404 ? "denied" : "offline";
      }
      if (!this.#isClosed) this.#onChange();
      if (this.trouble || !this.unsaved.length) await this.#rest();
    }
  }

  // Not at every failure, so that a login which does not help is reported, and not repeated unseen.
  async #logInAgain() {
    if (performance.now() - this.#loggedInAt < LOGIN_MS) return false;
    this.#loggedInAt = performance.now();
    return logInByLink();
  }

  get #interval() {
    if (this.lines.current) return REFRESH_MS.working;
    return this.project?.watched ? REFRESH_MS.expecting : REFRESH_MS.waiting;
  }

  #rest() {
    return new Promise((resolve) => {
      setTimeout(resolve, this.trouble ? RETRY_MS : Math.min(RETRY_MS, this.#interval));
      this.#wake = resolve;
    });
  }

  async #step() {
    await this.#save();
    if (this.#isClosed) return;
    const isDue = performance.now() - this.#refreshedAt >= this.#interval;
    if (this.trouble || isDue) await this.#refresh();
    await this.#fetchPassages();
  }

  async #save() {
    const changes = this.unsaved.slice(0, BATCH);
    if (!changes.length) return;
    const { stored } = await post(`${API}/changes`, { user: this.outbox.user, changes });
    changes.forEach((change, place) => {
      this.outbox.remove(change);
      if (stored[place]) return;
      this.refused += 1;
      this.lines.forget(change);
      this.#refreshedAt = -Infinity;
    });
  }

  async #refresh() {
    const { lines, now, ...project } = await get(`${this.#path}/state`);
    this.outbox ??= new Outbox(project.user);
    if (project.user !== this.outbox.user) throw Object.assign(new Error(), { status: 403 });
    this.outbox.collect();
    this.lines.setClock(now);
    this.lines.update(lines, this.unsaved);
    this.project = project;
    this.#refreshedAt = performance.now();
  }

  #lacking(reach) {
    const { all, place } = this.lines;
    const near = all.slice(Math.max(0, place - reach * BEHIND), place + reach * AHEAD);
    return near.filter((line) => !this.passages.has(line.uuid));
  }

  async #fetchPassages() {
    if (!this.#lacking(1).length) return;
    const ids = this.#lacking(2).map((line) => line.id);
    const found = await get(`${this.#path}/passages?ids=${ids}`);
    for (const [uuid, passage] of Object.entries(found)) this.passages.set(uuid, passage);
  }
}
