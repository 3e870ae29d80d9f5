// The page that adds a folder. It holds the files and their names, and the server holds neither.
// After each change the server reads the names again, and remembers the choices.

import { setUpFrame, WHOLE } from "../photographs/frame.js";
import { count, element } from "./elements.js";
import { byPath, describe } from "./listing.js";
import { showQuestions, showRows, showUnused } from "./names.js";
import { editFile } from "./one-file.js";
import { ask, Failure } from "./server.js";
import { clearSheet, showCrops, showSheet } from "./sheet.js";
import { storeAll } from "./storing.js";

const FIELDS = ["pattern", "consent", "study", "centre"];
const MAPS = ["answers", "mends", "crops"];
const TYPING_MS = 400;

const [form, choices, reading, trouble, outcome, store] =
  ["folder", "choices", "reading", "trouble", "outcome", "store"].map((id) => document.getElementById(id));

let folder = null; // Its `files` by path, their `listing`, and the `failures` of sending them.
let review = null; // The server's latest reply, whose `rows` are shown.
let chosen = { answers: {}, mends: {}, crops: {} };
let lastReading = Promise.resolve(true);
let typing = null;
let isStoring = false;
let wasForgotten = false;

const frame = setUpFrame(document.getElementById("crop-all"), (crop) => {
  chosen.crops.all = crop;
  showCrops(chosen.crops);
  readSoon();
});

// Choosing and reading

async function open(picked) {
  const files = byPath(picked);
  const progress = (done) => (reading.textContent = `Comparing the files: ${count(done)} of ${count(files.size)}`);
  choices.disabled = true;
  await lastReading;
  close();
  folder = { files, listing: await describe(files, progress), failures: new Map() };
  await read();
  choices.disabled = false;
}

function close() {
  review = null;
  clearSheet();
  outcome.hidden = document.getElementById("unfinished").hidden = document.getElementById("unused").hidden = true;
  for (const part of form.querySelectorAll("[data-chosen]")) part.hidden = true;
}

function readSoon() {
  folder.failures.clear(); // Another crop or pattern may mend them.
  clearTimeout(typing);
  typing = setTimeout(read, TYPING_MS);
}

/** One at a time, so that the server keeps the latest choices. Resolves to whether it worked. */
function read() {
  clearTimeout(typing);
  typing = null;
  lastReading = lastReading.then(async () => {
    reading.textContent = "Reading the names…";
    trouble.hidden = true;
    try {
      if (!review) await resume();
      else review = await askAbout(review.batch);
      show();
      return true;
    } catch (fault) {
      showTrouble(fault);
      return false;
    } finally {
      reading.textContent = "";
    }
  });
  return lastReading;
}

function askAbout(batch) {
  const fields = FIELDS.map((name) => [name, form.elements[name].value]);
  const maps = MAPS.map((name) => [name, JSON.stringify(chosen[name])]);
  return ask("read", { listing: folder.listing, batch, ...Object.fromEntries([...fields, ...maps]) });
}

/** The server remembers this folder's choices, or else guesses a pattern. */
async function resume() {
  review = await ask("read", { listing: folder.listing });
  const remembered = review.choices;
  for (const radio of form.elements.consent) radio.checked = false;
  for (const name of FIELDS) form.elements[name].value = remembered[name] ?? "";
  const isOwnWorkKept = wasForgotten && !remembered.mends;
  if (!isOwnWorkKept) chosen = Object.fromEntries(MAPS.map((name) => [name, JSON.parse(remembered[name] ?? "{}")]));
  wasForgotten = false;
  chosen.crops.all ??= WHOLE;
  frame.set(chosen.crops.all);
  if (isOwnWorkKept) review = await askAbout(review.batch);
}

function showTrouble(fault) {
  if (fault.isGone) {
    wasForgotten = true;
    close();
  }
  trouble.querySelector("span").textContent = fault.message;
  trouble.querySelector("button").hidden = !(fault instanceof Failure);
  trouble.hidden = false;
  trouble.scrollIntoView({ block: "center" });
}

// Showing

function shownRows() {
  return review.rows.map((row) => {
    const note = row.state === "ready" && folder.failures.get(row.key);
    return note ? { ...row, state: "unusable", note } : row;
  });
}

/** Those that have failed are tried again only when there are no others. */
function toSend() {
  const ready = review.rows.filter((row) => row.state === "ready");
  const untried = ready.filter((row) => !folder.failures.has(row.key));
  return untried.length ? untried : ready;
}

function show() {
  for (const part of form.querySelectorAll("[data-chosen]")) part.hidden = false;
  showFaults(review.faults);
  const rows = shownRows();
  showQuestions(review.questions, answer);
  showRows(rows, change);
  showSheet(rows, folder.files, change);
  showCrops(chosen.crops);
  document.getElementById("for-new").hidden = rows.length > 0 && !rows.some((row) => row.is_new);
  const ready = toSend();
  const haveAllFailed = ready.every((row) => folder.failures.has(row.key));
  store.textContent = haveAllFailed ? "Try the rest again" : `Store ${count(ready.length, "photograph")}`;
  store.classList.toggle("secondary", haveAllFailed);
  store.hidden = !ready.length;
  document.getElementById("onward").hidden = !haveAllFailed || !rows.length;
}

function showFaults(faults) {
  for (const name of FIELDS) {
    const field = form.querySelector(`[name=${name}]`).closest(".field");
    field.querySelector(".error")?.remove();
    field.classList.toggle("invalid", name in faults);
    if (name in faults) field.append(element("p", { className: "error", role: "alert" }, faults[name]));
  }
}

// Mending

function answer(questions, value) {
  for (const { key } of questions) chosen.answers[key] = value;
  read();
}

async function change(row) {
  const { key, path } = row;
  const { left_out: _, ...typed } = chosen.mends[key] ?? {}; // They may have been refused.
  const shown = { path, values: { ...row.values, ...typed } };
  const { button, values, crop } = await editFile(shown, folder.files.get(path), chosen.crops[key] ?? chosen.crops.all);
  if (button === "cancel") return;
  if (button === "reset") {
    delete chosen.mends[key];
    delete chosen.crops[key];
  } else {
    chosen.mends[key] = { ...chosen.mends[key], ...values, left_out: button === "leave-out" };
    if (crop) chosen.crops[key] = crop;
  }
  folder.failures.delete(key);
  read();
}

// Storing

async function storeReady() {
  if (!(await (typing ? read() : lastReading))) return trouble.scrollIntoView({ block: "center" });
  showFaults({ ...review.faults, ...review.lacks });
  const invalid = form.querySelector(".invalid");
  if (invalid) return invalid.querySelector("input, select").focus();

  const sendings = toSend().map(({ key, path, ticket }) => {
    const crop = JSON.stringify(chosen.crops[key] ?? chosen.crops.all);
    return { key, file: folder.files.get(path), values: { batch: review.batch, ticket, crop } };
  });
  choices.disabled = choices.inert = store.hidden = outcome.hidden = true;
  const run = await storeAll(sendings, review.rows.filter((row) => row.state === "stored").length);
  choices.disabled = choices.inert = store.hidden = false;
  for (const { key } of sendings) folder.failures.delete(key);
  for (const [key, cause] of run.failures) folder.failures.set(key, cause);
  if (run.stop?.isGone) return showTrouble(run.stop);
  await read();
  if (review) showOutcome(run);
}

function showOutcome({ replies, stop, isPaused }) {
  const stored = replies.filter((reply) => reply.outcome === "stored").length;
  const careOnly = replies.filter((reply) => reply.note).length;
  const rows = shownRows();
  const unused = rows.filter((row) => ["unusable", "waiting"].includes(row.state)).length;
  const sentences = [
    stop?.message,
    isPaused && "Paused.",
    `Stored ${count(stored, "photograph")}.`,
    replies.length > stored && `Stored before, and left as they were: ${count(replies.length - stored)}.`,
    careOnly && `For care only, since she has refused outside review: ${count(careOnly)}.`,
    unused && `Not stored: ${count(unused)}, listed below.`,
  ];
  outcome.textContent = sentences.filter(Boolean).join(" ");
  outcome.className = stop || isPaused || unused ? "notice warning" : "notice success";
  outcome.hidden = false;
  showUnused(rows);
  outcome.scrollIntoView({ block: "center" });
}

const pickers = form.querySelectorAll("[data-pick]");
for (const input of pickers) {
  // Or choosing the same folder again would be no change.
  input.addEventListener("click", () => pickers.forEach((each) => (each.value = "")));
  input.addEventListener("change", () => input.files.length && open([...input.files]));
  if (input.files.length) open([...input.files]); // It was chosen before this script arrived.
}
form.addEventListener("input", ({ target }) => FIELDS.includes(target.name) && readSoon());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (isStoring) return;
  isStoring = true;
  await storeReady().finally(() => (isStoring = false));
});
trouble.querySelector("button").addEventListener("click", read);
addEventListener("beforeunload", (event) => isStoring && event.preventDefault());
