// Votes wait here, and in the browser's storage, until the server says that they are on its disk.

import { post } from "./common.js";
import { Shelf } from "./shelf.js";

const REFUSALS = [409, 413, 422];
const RETRY_MS = 2000;

export class Outbox {
  // Why the last attempt failed: "offline", "dead_link" or null.
  trouble = null;
  #shelf;
  #sending = false;
  #retry;

  // `onReply` gets each vote with its receipt, or with `{ outcome: "refused", cause }`.
  constructor(who, onChange, onReply) {
    // Named by the person and not by the link, so that waiting votes outlive a replaced link.
    this.#shelf = new Shelf(`imtihan/${who}/`);
    this.onChange = onChange;
    this.onReply = onReply;
    addEventListener("online", () => this.send());
  }

  // The oldest first.
  get votes() {
    return [...this.#shelf.values()].sort((a, b) => a.revision - b.revision);
  }

  get tickets() {
    return new Set(this.votes.map((vote) => vote.ticket));
  }

  add(vote) {
    this.#shelf.set(`${vote.ticket}/${vote.revision}`, vote);
    this.send();
  }

  async send() {
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#retry);
    while (this.#shelf.size) {
      const [vote] = this.votes;
      const reply = await this.#deliver(vote);
      if (!reply) {
        this.#retry = setTimeout(() => this.send(), RETRY_MS);
        break;
      }
      this.trouble = null;
      this.#shelf.delete([...this.#shelf].find(([, waiting]) => waiting === vote)[0]);
      this.onReply(vote, reply);
      this.onChange();
    }
    this.#sending = false;
    this.onChange();
  }

  async #deliver(vote) {
    const response = await post("vote", vote).catch(() => null);
    if (REFUSALS.includes(response?.status)) return { outcome: "refused", cause: await response.text().catch(() => "") };
    const receipt = await response?.json().catch(() => null);
    // Only a receipt is the server's word: a hotel's login page answers 200 to anything.
    if (receipt?.ticket === vote.ticket) return receipt;
    this.trouble = response?.status === 404 ? "dead_link" : "offline";
    return null;
  }
}
