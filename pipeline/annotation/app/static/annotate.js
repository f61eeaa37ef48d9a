// The annotator's page: which question is shown, and what each button does.

import { $ } from "./common.js";
import { drawAlert, drawBatches, drawDots, drawQuestion, drawSource, drawStatus } from "./draw.js";
import { FORMS, chooseReason, closeForms, findOpenForm, openForm, readChanges, readTyped } from "./forms.js";
import { bindInput, settle } from "./input.js";
import { drawWords, say } from "./words.js";
import { Work, get } from "./work.js";

// Long enough to see the choice before the next question comes.
const PAUSE_MS = 180;
const work = new Work(drawProgress, tell);
// The tickets of the votes that were not simply saved, by what became of them.
const news = {};

let batch = null;
let at = 0;
let shownAt = 0;
let pause;
let isOutdated = false;

const current = () => batch.questions[at];
const warn = (error) => drawAlert("error", error.message);

function takeSpentMs() {
  const since = shownAt;
  shownAt = performance.now();
  return shownAt - since;
}

// The batches that have work left, beginning after the present one.
function listNextBatches() {
  const start = work.batches.indexOf(batch) + 1;
  return [...work.batches.slice(start), ...work.batches.slice(0, start)].filter(work.hasWork);
}

// Show the question with this ticket, or else the batch's first open one.
async function open(wanted, ticket) {
  await work.load(wanted);
  batch = wanted;
  const position = batch.questions.findIndex((question) => question.ticket === ticket);
  go(position < 0 ? batch.questions.findIndex(work.isOpen) : position);
  const [next] = listNextBatches();
  if (next) work.load(next).catch(() => {});
}

// The server's counts lack the votes that wait in the outbox, so only a loaded batch is known to have work left.
async function openFirstWithWork(candidates) {
  for (const candidate of candidates) {
    await work.load(candidate);
    if (work.hasWork(candidate)) return open(candidate);
  }
  showBatches();
}

function changeView(shown) {
  clearTimeout(pause);
  closeForms();
  for (const view of [$("#work"), $("#batches")]) view.hidden = view !== shown;
  $("#alert-key")?.remove();
  settle();
  scrollTo(0, 0);
}

function go(position) {
  at = Math.max(0, Math.min(position, batch.questions.length - 1));
  takeSpentMs();
  changeView($("#work"));
  $("#reveal").hidden = !batch.ask_for_source;
  draw();
  drawSource(current().origin);
  const typed = work.drafts.get(current().ticket)?.typed;
  if (typed) openForm(typed.form, current(), work.readAnswer(current()), typed.values);
}

function draw() {
  drawQuestion(current(), work.readAnswer(current()), { done: at + 1, size: batch.size }, choose);
  drawProgress();
}

function drawProgress() {
  drawStatus(work);
  if (batch) drawDots(batch.questions, at, work, go);
  if (isOutdated && !work.outbox.votes.length) {
    isOutdated = false;
    start().catch(warn);
  }
}

function showBatches(headline = "your_batches") {
  const hasWork = listNextBatches().length > 0;
  $("#headline").textContent = say(hasWork ? headline : work.batches.length ? "all_finished" : "no_batches");
  $("#go-on").hidden = !hasWork;
  $("#look-again").hidden = !batch;
  changeView($("#batches"));
  drawBatches(work, (wanted) => open(wanted).catch(warn));
  drawProgress();
}

function choose(choice) {
  const changes = readChanges(current());
  if (changes) answer({ ...changes, ...(choice && { choice }) });
}

function answer(changes) {
  work.cast(current(), changes, takeSpentMs());
  closeForms();
  draw();
  settle(PAUSE_MS);
  clearTimeout(pause);
  pause = setTimeout(() => {
    const later = batch.questions.findIndex((question, position) => position > at && work.isOpen(question));
    const next = later < 0 ? batch.questions.findIndex(work.isOpen) : later;
    if (next < 0) showBatches("batch_finished");
    else go(next);
  }, PAUSE_MS);
}

function amend(changes) {
  if (!changes) return false;
  work.amend(current(), changes, takeSpentMs());
  closeForms();
  settle();
  draw();
  return true;
}

// Just after an answer, this stays on the question that is still on the screen.
function toggleForm(name) {
  const wasOpen = findOpenForm();
  if (wasOpen && !amend(readChanges(current()))) return;
  if (wasOpen === name) return;
  clearTimeout(pause);
  openForm(name, current(), work.readAnswer(current()));
  settle();
  if (name === "edit") FORMS.edit.elements.question.focus();
}

function keepTyped(typed) {
  work.keepTyped(current(), typed);
  drawProgress();
}

async function reveal() {
  const question = current();
  const source = await get(`source/${question.ticket}`).catch((error) => error.message);
  if (question === current()) drawSource(source ?? say("no_source"));
}

// Say what became of a vote that was not simply saved.
function tell(vote, { outcome, cause = "" }) {
  const tickets = (news[outcome] ??= new Set()).add(vote.ticket);
  const show = () => work.findBatch(vote.batch) && open(work.findBatch(vote.batch), vote.ticket).catch(warn);
  const sentence = `${say(outcome, { count: tickets.size })} ${cause}`;
  drawAlert(outcome, sentence, { show: outcome !== "spare" && show, onDismiss: () => tickets.clear() });
  settle();
  if (outcome !== "merged") isOutdated = true;
  else if (batch && current().ticket === vote.ticket) draw();
}

// Load the list of batches, and stay on the present question if it is still this person's.
async function start() {
  await work.loadBatches();
  const [same, ticket] = batch && !$("#work").hidden ? [work.findBatch(batch.name), current().ticket] : [];
  changeView(null);
  batch = null;
  if (same) await work.load(same);
  if (same?.questions.some((question) => question.ticket === ticket && work.isOpen(question))) return open(same, ticket);
  const unfinished = work.batches.filter(work.hasWork);
  await openFirstWithWork([same, ...unfinished.filter((other) => other.done), ...unfinished].filter(Boolean));
}

const onSubmit = (form, act) => form.addEventListener("submit", (event) => (event.preventDefault(), act()));
onSubmit(FORMS.flag, () => choose(null));
onSubmit(FORMS.edit, () => amend(readChanges(current())));
for (const form of Object.values(FORMS)) {
  form.addEventListener("input", () => keepTyped(readTyped()));
  form.querySelector("[data-cancel]").onclick = () => (keepTyped(null), closeForms(), settle());
}
$("#unflag").onclick = () => amend({ flagged: false, flag: null, note: null });
$("#unedit").onclick = () => amend({ edits: null });
$("#flag").onclick = () => toggleForm("flag");
$("#edit").onclick = () => toggleForm("edit");
$("#unsure").onclick = () => choose("unsure");
$("#back").onclick = () => go(at - 1);
$("#skip").onclick = () => (at + 1 < batch.size ? go(at + 1) : showBatches());
$("#reveal").onclick = reveal;
$("#show-batches").onclick = () => showBatches();
$("#go-on").onclick = () => openFirstWithWork([batch, ...listNextBatches()].filter(Boolean)).catch(warn);
$("#look-again").onclick = () => go(at);

drawWords(() => (batch && !$("#work").hidden ? (drawSource(null), go(at)) : showBatches()));
bindInput({ inForm: chooseReason, onUnclear: (key) => drawAlert("key", say("unclear_key", { key })) });
work.outbox.send();
start().catch((error) => (warn(error), showBatches()));
