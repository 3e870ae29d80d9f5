// Keyboard shortcuts, and saving each answer as it is chosen. Without this the buttons still save.

const form = document.getElementById("rating");
const questions = [...form.querySelectorAll("fieldset")];
const statusLine = document.getElementById("saved");
const OFFLINE = "Not saved. Check your connection and that you are signed in, then choose again.";
const DISK_FULL = "Not saved. The server's disk is full. Tell the organiser, and choose again later.";
const BUSY = "Not saved. The database is busy with a long task, such as an import. Choose again shortly.";

let current;
let saving = Promise.resolve();
let latestChange = 0;
let isSaved = true;

function mark(question) {
  current = question;
  for (const each of questions) each.classList.toggle("current", each === question);
}

function firstUnanswered() {
  return questions.find((question) => !question.querySelector(":checked"));
}

function say(text, isFault = false) {
  statusLine.textContent = text;
  statusLine.className = isFault ? "notice error" : "hint";
}

// The server passes over an answer that equals this, since another tab may have a newer one.
function noteSaved(name, answer) {
  form.elements[`saved_${name}`].value = answer;
}

async function send(change) {
  if (change !== latestChange) return; // A later save will carry this answer too.
  const body = new FormData(form);
  const chosen = [...form.querySelectorAll(":checked")];
  let reply;
  try {
    const options = { method: "POST", headers: { Accept: "application/json" }, redirect: "error" };
    const response = await fetch(location.href, { ...options, body });
    if (response.status === 507) reply = { refusal: DISK_FULL };
    else if (response.headers.get("Not-Saved") === "busy") reply = { refusal: BUSY };
    else reply = await response.json();
  } catch {
    reply = { refusal: OFFLINE };
    document.dispatchEvent(new Event("session-in-doubt"));
  }
  if (change !== latestChange) return;
  isSaved = !reply.refusal;
  say(reply.refusal ?? "Saved.", !isSaved);
  if (!isSaved) return;
  for (const { name, value } of chosen) noteSaved(name, value);
  document.getElementById("progress").value = reply.done;
  document.getElementById("done").textContent = reply.done;
}

// A click comes from keys and touch too, and unlike a change it lets a failed save be tried again.
form.addEventListener("click", ({ target }) => {
  if (target.type !== "radio") return;
  // Move on, or the next key would overwrite this answer. After the last, none is marked.
  // Where there is only one question, another key can only be a correction.
  if (questions.length > 1) mark(questions[questions.indexOf(target.closest("fieldset")) + 1]);
  noteSaved(target.name, ""); // A choice counts even if it is the one that this tab saved last.
  const change = ++latestChange;
  isSaved = false;
  say("Saving…");
  // One save at a time, so that an earlier answer can never land after a later one.
  saving = saving.then(() => send(change));
});

let isLeaving = false;
form.addEventListener("submit", async (event) => {
  if (isLeaving) return;
  event.preventDefault();
  mark(undefined); // Keys typed ahead are meant for the next case.
  await saving;
  isLeaving = true;
  // A form ignores a request to submit while its submit event is still being handled.
  setTimeout(() => form.requestSubmit(event.submitter));
});
form.addEventListener("not-saved", () => {
  isLeaving = false;
  mark(firstUnanswered());
});
addEventListener("beforeunload", (event) => isSaved || isLeaving || event.preventDefault());

form.addEventListener("focusin", ({ target }) => mark(target.closest("fieldset") ?? current));

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const key = event.key.toLowerCase();
  if (/^[0-4]$/.test(key)) {
    event.preventDefault();
    if (event.repeat || !current) return;
    current.querySelector(`[aria-keyshortcuts="${key}"]`)?.click();
    form.focus({ preventScroll: true });
  } else if (key === "p" || (key === "enter" && !event.target.closest("a, button"))) {
    event.preventDefault();
    if (!event.repeat) document.getElementById(key === "p" ? "back" : "next")?.click();
  }
});

mark(firstUnanswered() ?? questions[0]);
form.focus({ preventScroll: true });
