// An annotator's batches and answers. A whole batch is loaded at once, so work goes on without a connection.
//
// A question has a `vote`, which is sent or waits in the outbox. It may also have a draft, which only this browser has:
// `changes` (a flag or edits that wait for the answer) and `typed` (what an open form holds).

import { $ } from "./common.js";
import { Outbox } from "./outbox.js";
import { Shelf } from "./shelf.js";
import { remember } from "./text.js";
import { say } from "./words.js";

const PARTS = { choice: ["choice"], flag: ["flagged", "flag", "note"], edits: ["edits"] };

export async function get(address) {
  const reply = await fetch(address).catch(() => null);
  if (!reply?.ok) throw new Error(reply?.status < 500 ? await reply.text() : say("try_again"));
  return reply.json().catch(() => Promise.reject(new Error(say("try_again"))));
}

export class Work {
  batches = [];
  drafts = new Shelf(`imtihan-drafts/${$("#top").dataset.who}/`);
  // The latest vote that this page knows by ticket. A batch may be loaded just too soon to hold it.
  #latest = new Map();
  // How far the server's clock is ahead of this device's. Votes from several devices are ordered by the server's.
  #clockOffset = 0;

  // `onNews` gets each vote that was not simply saved, with the server's reply.
  constructor(onChange, onNews) {
    this.outbox = new Outbox($("#top").dataset.who, onChange, (vote, reply) => {
      this.#takeReply(vote, reply);
      if (reply.outcome !== "saved") onNews(vote, reply);
    });
    for (const vote of this.outbox.votes) this.#latest.set(vote.ticket, { vote, revision: vote.revision });
    addEventListener("beforeunload", (event) => (this.outbox.votes.length || this.unsaved) && event.preventDefault());
  }

  get unsaved() {
    return [...this.drafts.values()].filter((draft) => this.findBatch(draft.batch)).length;
  }

  findBatch = (name) => this.batches.find((batch) => batch.name === name);
  isOpen = (question) => !question.vote || this.drafts.has(question.ticket);
  hasWork = (batch) => batch.done < batch.size || [...this.drafts.values()].some((draft) => draft.batch === batch.name);
  // What the page shows as the person's answer.
  readAnswer = (question) => ({ choice: null, ...question.vote, ...this.drafts.get(question.ticket)?.changes });

  async loadBatches() {
    this.batches = await get("batches");
  }

  async load(batch) {
    if (batch.questions) return;
    const { now, drawn, ...loaded } = await get(`batch?${new URLSearchParams({ name: batch.name })}`);
    if (batch.questions) return;
    this.#clockOffset = now - Date.now();
    remember(drawn);
    for (const question of loaded.questions) question.batch = batch.name;
    for (const [ticket, draft] of this.drafts) {
      if (draft.batch === batch.name && !loaded.questions.some((one) => one.ticket === ticket)) this.drafts.delete(ticket);
    }
    this.#update(Object.assign(batch, loaded));
  }

  #update(batch) {
    for (const question of batch?.questions ?? []) {
      const latest = this.#latest.get(question.ticket);
      if (latest?.revision >= question.revision) Object.assign(question, latest);
    }
    if (batch?.questions) batch.size = batch.questions.length;
    if (batch?.questions) batch.done = batch.questions.filter((question) => question.vote).length;
  }

  // Send the draft's changes and these as a vote.
  cast(question, changes, spentMs) {
    const { ticket, batch } = question;
    const all = { ...this.drafts.get(ticket)?.changes, ...changes };
    const answer = { ...this.readAnswer(question), ...all };
    // A flag that stood in place of an answer leaves an abstention behind.
    if (!answer.choice && !answer.flagged) answer.choice = "unsure";
    const changed = Object.keys(PARTS).filter((part) => PARTS[part].some((name) => name in all));
    const revision = Math.max(Math.round(Date.now() + this.#clockOffset), question.revision + 1);
    const vote = { ...answer, ms: Math.round((answer.ms ?? 0) + spentMs), ticket, batch, revision, changed };
    this.#latest.set(ticket, { vote, revision });
    this.#update(this.findBatch(batch));
    this.outbox.add(vote);
    this.drafts.delete(ticket);
  }

  // A change to a question that has a vote is sent at once. Otherwise it waits for the answer.
  amend(question, changes, spentMs) {
    const all = { ...this.drafts.get(question.ticket)?.changes, ...changes };
    this.drafts.delete(question.ticket);
    if (question.vote && Object.keys(all).length) this.cast(question, all, spentMs);
    else if (all.flagged || all.edits) this.drafts.set(question.ticket, { batch: question.batch, changes: all });
  }

  // `typed` is null when the form is cancelled, or holds nothing new.
  keepTyped({ ticket, batch }, typed) {
    const changes = this.drafts.get(ticket)?.changes;
    if (typed || changes) this.drafts.set(ticket, { batch, changes, typed });
    else this.drafts.delete(ticket);
  }

  #takeReply(sent, { outcome, vote, revision }) {
    if (this.outbox.tickets.has(sent.ticket)) return;
    if (outcome !== "refused") {
      this.#latest.set(sent.ticket, { vote, revision });
      return this.#update(this.findBatch(sent.batch));
    }
    // What the person typed comes back as a draft, so that they can mend it and answer again.
    const { flagged, flag, note, edits } = sent;
    const changes = { ...(flagged && { flagged, flag, note }), ...(edits && { edits }) };
    this.#latest.delete(sent.ticket);
    if (flagged || edits) this.drafts.set(sent.ticket, { batch: sent.batch, changes });
  }
}
