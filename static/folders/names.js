// How the names are read: the questions, the totals, and a row for each file.

import { count, element } from "./elements.js";

const ORDER = ["unusable", "waiting", "ready", "left_out", "stored"];
const STATES = { left_out: "Left out", stored: "Stored" };
const FEW_ENOUGH_TO_ANSWER_EACH = 3;

let tabled = "";

export function showQuestions(questions, answer) {
  const place = document.getElementById("questions");
  const focused = place.contains(document.activeElement) && document.activeElement.id;
  place.replaceChildren(...questions.map((question) => questionBox(question, answer)));
  const aboutPatients = questions.filter((each) => each.kind === "patient" && !each.answer);
  if (aboutPatients.length > FEW_ENOUGH_TO_ANSWER_EACH) place.prepend(answersForAll(aboutPatients, answer));
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function questionBox(question, answer) {
  const choices = question.options.map(([value, words], number) => {
    const id = `answer-${question.key}-${number}`;
    const radio = element("input", { id, type: "radio", name: question.key, checked: value === question.answer });
    radio.addEventListener("change", () => answer([question], value));
    return element("label", { className: "choice" }, radio, words);
  });
  const group = element("fieldset", {}, element("legend", {}, question.text), element("div", { className: "choices" }, ...choices));
  return element("div", { className: question.answer ? "notice" : "notice warning" }, group);
}

function answersForAll(questions, answer) {
  const button = (value, words) =>
    element("button", { type: "button", className: "button secondary", onclick: () => answer(questions, value) }, words);
  return element("p", { className: "actions" }, `For all ${count(questions.length)} look-alike identifiers below:`,
    button("same", "Each is the same woman"), button("separate", "Each is another woman"));
}

export function showRows(rows, change) {
  // A trial's table is slow to lay out, and a change of crop or consent leaves it as it is.
  const content = JSON.stringify(rows, (name, value) => (name === "ticket" ? undefined : value));
  if (content === tabled) return;
  tabled = content;
  const sorted = ORDER.flatMap((state) => rows.filter((row) => row.state === state));
  const focused = document.activeElement.closest("#names button")?.id;
  document.querySelector("#names tbody").replaceChildren(...sorted.map((row) => tableRow(row, change)));
  document.getElementById("summary").textContent = summary(rows);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function tableRow(row, change) {
  const name = element("th", { scope: "row" }, row.path, element("small", {}, STATES[row.state] ?? row.note));
  const patient = element("td", {}, row.values.patient_id, " ");
  if (row.is_new) patient.append(element("span", { className: "tag" }, "New"));
  const action = element("td");
  if (row.state !== "stored" && row.is_picture) {
    const button = { id: `change-${row.key}`, type: "button", ariaLabel: `Change ${row.path}`, onclick: () => change(row) };
    action.append(element("button", button, "Change"));
  }
  const read = [row.values.visit, row.date, row.view].map((text) => element("td", {}, text));
  const line = element("tr", {}, name, patient, ...read, action);
  line.dataset.state = row.state;
  return line;
}

function summary(rows) {
  const within = (state) => rows.filter((row) => row.state === state);
  const patientsOf = (some) => new Set(some.map((row) => row.values.patient_id)).size;
  const ready = within("ready");
  const others = {
    "Stored already": within("stored"),
    "Waiting for an answer": within("waiting"),
    "Cannot be used": within("unusable"),
    "Left out": within("left_out"),
  };
  const sentences = Object.entries(others).filter(([, some]) => some.length).map(([words, some]) => `${words}: ${count(some.length)}.`);
  const patients = `${count(patientsOf(ready), "patient")} (${count(patientsOf(ready.filter((row) => row.is_new)))} new)`;
  if (ready.length) sentences.unshift(`Ready: ${count(ready.length, "photograph")} of ${patients}.`);
  return sentences.join(" ");
}

/** The files that will not be stored as things stand, each with its cause. */
export function showUnused(rows) {
  const unused = rows.filter((row) => ["unusable", "waiting"].includes(row.state));
  const list = document.getElementById("unused");
  list.hidden = !unused.length;
  list.querySelector("ul").replaceChildren(...unused.map((row) => element("li", {}, element("strong", {}, row.path), `: ${row.note}`)));
}
