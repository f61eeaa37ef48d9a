// Votes wait here, and in the browser's storage, until the server says that they are on its disk.

import { post } from "./common.js";

const REFUSALS = [409, 413, 422];
const RETRY_MS = 2000;

export class Outbox {
  waiting = new Map();
  // Why the last attempt failed: "offline", "link" or null.
  trouble = null;
  #sending = false;
  #retry;

  constructor(who, onChange, onRefusal) {
    // Named by the person and not by the link, so that waiting votes outlive a replaced link.
    this.prefix = `imtihan/${who}/`;
    this.onChange = onChange;
    this.onRefusal = onRefusal;
    this.#useStorage(() => {
      for (const name of Object.keys(localStorage).filter((name) => name.startsWith(this.prefix))) {
        const vote = JSON.parse(localStorage.getItem(name));
        this.waiting.set(vote.ticket, vote);
      }
    });
    addEventListener("online", () => this.send());
    addEventListener("beforeunload", (event) => this.waiting.size && event.preventDefault());
  }

  add(vote) {
    this.waiting.set(vote.ticket, vote);
    this.#useStorage(() => localStorage.setItem(this.prefix + vote.ticket, JSON.stringify(vote)));
    this.onChange();
    this.send();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#retry);
    while (this.waiting.size) {
      const [vote] = this.waiting.values();
      const reply = await post("vote", vote).catch(() => null);
      // Only 204 is the server's word: a hotel's login page answers 200 to anything.
      if (reply?.status !== 204 && !REFUSALS.includes(reply?.status)) {
        this.trouble = reply?.status === 404 ? "link" : "offline";
        this.#retry = setTimeout(() => this.send(), RETRY_MS);
        break;
      }
      this.trouble = null;
      if (this.waiting.get(vote.ticket) === vote) {
        this.waiting.delete(vote.ticket);
        this.#useStorage(() => localStorage.removeItem(this.prefix + vote.ticket));
      }
      if (!reply.ok) this.onRefusal(vote, await reply.text().catch(() => ""));
      this.onChange();
    }
    this.#sending = false;
    this.onChange();
  }

  // Storage may be full or switched off. Votes then wait in memory, and closing the page asks first.
  #useStorage(work) {
    try {
      work();
    } catch (error) {
      console.warn(error);
    }
  }
}
