// The annotator's page. A whole batch is loaded at once, and the next one too, so work goes on without a connection.

import { $, LETTERS, bindKeys, readEdits } from "./common.js";
import { applyEdits, drawBatches, drawDots, drawQuestion, drawSource, drawStatus, drawTotal } from "./draw.js";
import { Outbox } from "./outbox.js";

// Long enough to see the choice, and for a double press to do nothing.
const PAUSE_MS = 180;
const flagForm = $("#flag-form");
const editForm = $("#edit-form");
const outbox = new Outbox($("#top").dataset.who, drawProgress, refuse);
// Votes from an earlier visit, which a batch may be loaded just too soon to hold.
const leftOver = new Map(outbox.waiting);

let batches = [];
let batch = null;
let at = 0;
let shownAt = 0;
let pausing = false;

const current = () => batch.questions[at];
const isOpen = (question) => !question.vote;
const findNextBatch = () => {
  const start = batches.indexOf(batch) + 1;
  return [...batches.slice(start), ...batches.slice(0, start)].find((other) => other.done < other.size);
};

async function get(address) {
  const reply = await fetch(address).catch(() => null);
  if (!reply?.ok) throw new Error(reply ? await reply.text() : "There is no connection. Try again in a moment.");
  return reply.json();
}

function warn(sentence) {
  $("#alert span").textContent = sentence;
  $("#alert").hidden = false;
}

async function load(wanted) {
  if (wanted.questions) return;
  const loaded = await get(`batch?${new URLSearchParams({ name: wanted.name })}`);
  for (const question of loaded.questions) {
    const vote = outbox.waiting.get(question.ticket) ?? leftOver.get(question.ticket);
    if (vote?.revision > question.revision) Object.assign(question, { vote, revision: vote.revision });
    question.draft = { choice: null, ms: 0, ...question.vote };
  }
  if (!wanted.questions) recount(Object.assign(wanted, loaded));
}

function recount(counted) {
  counted.size = counted.questions.length;
  counted.done = counted.size - counted.questions.filter(isOpen).length;
}

async function open(wanted) {
  try {
    await load(wanted);
  } catch (error) {
    return warn(error.message);
  }
  batch = wanted;
  go(Math.max(0, batch.questions.findIndex(isOpen)));
  const next = findNextBatch();
  if (next) load(next).catch(() => {});
}

function go(position) {
  at = Math.max(0, Math.min(position, batch.questions.length - 1));
  shownAt = performance.now();
  $("#batches").hidden = true;
  $("#work").hidden = false;
  $("#reveal").hidden = !batch.ask_for_source;
  closeForms();
  draw();
  drawSource(current().origin, current().ticket);
  scrollTo(0, 0);
}

function draw() {
  drawQuestion(current(), `${batch.name} · ${at + 1} of ${batch.size}`, choose);
  drawProgress();
}

function drawProgress() {
  drawStatus(outbox);
  drawTotal(batches);
  if (batch) drawDots(batch.questions, at, outbox.waiting, go);
}

function showBatches(headline = "Your batches") {
  const finished = batches.length ? "You have finished all your batches. Thank you!" : "You have no batches yet";
  $("#headline").textContent = findNextBatch() ? headline : finished;
  $("#go-on").hidden = !findNextBatch();
  $("#look-again").hidden = !batch;
  $("#work").hidden = true;
  $("#batches").hidden = false;
  closeForms();
  drawBatches(batches, open);
  drawProgress();
}

function choose(choice) {
  if (pausing || !takeForms()) return;
  current().draft.choice = choice;
  saveAndGoOn();
}

function save() {
  const question = current();
  const { draft, ticket } = question;
  draft.ms = Math.round((draft.ms ?? 0) + performance.now() - shownAt);
  shownAt = performance.now();
  question.vote = { ...draft, ticket, revision: ++question.revision };
  recount(batch);
  outbox.add(question.vote);
}

function saveAndGoOn() {
  save();
  closeForms();
  draw();
  pausing = true;
  setTimeout(() => {
    pausing = false;
    if ($("#work").hidden) return;
    const later = batch.questions.findIndex((question, position) => position > at && isOpen(question));
    const next = later < 0 ? batch.questions.findIndex(isOpen) : later;
    if (next < 0) showBatches(`${batch.name} is finished`);
    else go(next);
  }, PAUSE_MS);
}

// A change to a question that has a vote is saved at once. Otherwise it waits for the answer.
function amend(changes) {
  const { draft, vote } = current();
  Object.assign(draft, changes);
  // A flag that stood in place of an answer leaves an abstention behind.
  if (vote && !draft.choice && !draft.flagged) draft.choice = "unsure";
  if (vote) save();
  closeForms();
  draw();
}

// Take what has been typed into an open form. False if the form is not complete.
function takeForms() {
  const { draft } = current();
  if (!editForm.hidden) {
    if (!editForm.reportValidity()) return false;
    draft.edits = readEdits(editForm.elements, current());
  }
  const { flag, note } = flagForm.elements;
  if (!flagForm.hidden && (flag.value || note.value)) {
    if (!flagForm.reportValidity()) return false;
    Object.assign(draft, { flagged: true, flag: flag.value, note: note.value || null });
  }
  return true;
}

function closeForms() {
  document.activeElement?.closest("form") && document.activeElement.blur();
  flagForm.hidden = editForm.hidden = true;
}

function openForm(form, fill) {
  const wasOpen = !form.hidden;
  if (pausing || !takeForms()) return;
  amendIfTyped();
  if (wasOpen) return;
  form.hidden = false;
  fill(form.elements, current());
  form.scrollIntoView({ block: "nearest" });
}

function amendIfTyped() {
  if (!flagForm.hidden || !editForm.hidden) amend({});
}

function fillFlag(fields, { draft }) {
  for (const radio of fields.flag) radio.checked = radio.value === draft.flag;
  fields.note.value = draft.note ?? "";
  $("#unflag").hidden = !draft.flagged;
}

function fillEdits(fields, question) {
  const shown = applyEdits(question);
  fields.question.value = shown.question;
  fields.subdomain.value = shown.subdomain;
  [...LETTERS].forEach((letter, position) => {
    fields[letter].value = shown.options[position] ?? "";
    fields[letter].disabled = fields[letter].parentElement.hidden = position >= shown.options.length;
  });
  $("#unedit").hidden = !question.draft.edits;
  fields.question.focus();
}

async function reveal() {
  const question = current();
  const source = await get(`source/${question.ticket}`).catch((error) => error.message);
  if (question === current()) drawSource(source ?? "No source is shown for this question.", question.ticket);
}

function refuse(vote, cause) {
  leftOver.delete(vote.ticket);
  warn(`A vote was not saved. ${cause}`);
  start();
}

async function start() {
  try {
    batches = await get("batches");
  } catch (error) {
    return warn(error.message);
  }
  const same = batches.find((other) => other.name === batch?.name && other.done < other.size);
  batch = null;
  $("#work").hidden = true;
  const first = same ?? batches.find((other) => other.done && other.done < other.size) ?? findNextBatch();
  if (first) await open(first);
  if (!batch) showBatches();
}

const onSubmit = (form, work) => form.addEventListener("submit", (event) => (event.preventDefault(), work()));
onSubmit(flagForm, () => takeForms() && saveAndGoOn());
onSubmit(editForm, () => takeForms() && amend({}));
flagForm.onreset = editForm.onreset = closeForms;
$("#unflag").onclick = () => amend({ flagged: false, flag: null, note: null });
$("#unedit").onclick = () => amend({ edits: null });
$("#flag").onclick = () => openForm(flagForm, fillFlag);
$("#edit").onclick = () => openForm(editForm, fillEdits);
$("#unsure").onclick = () => choose("unsure");
$("#back").onclick = () => pausing || go(at - 1);
$("#skip").onclick = () => pausing || (at + 1 < batch.size ? go(at + 1) : showBatches());
$("#reveal").onclick = reveal;
$("#show-batches").onclick = () => showBatches();
$("#go-on").onclick = () => open(batch?.done < batch?.size ? batch : findNextBatch());
$("#look-again").onclick = () => go(at);
$("#alert button").onclick = () => ($("#alert").hidden = true);

bindKeys((key, event) => {
  if (key === "Escape") return closeForms(), true;
  if (flagForm.hidden) return false;
  // While the flag form is open, digits name its reasons.
  if (event.target === flagForm.elements.note) return false;
  const reason = /^\d$/.test(key) && flagForm.elements.flag[key - 1];
  if (reason) {
    reason.checked = true;
    flagForm.elements.note.focus();
  }
  return /^\d$/.test(key);
});
outbox.send();
start();
