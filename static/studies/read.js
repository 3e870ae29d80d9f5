// The observer's page: the desk, and one key to save and go on.

import { openDesk } from "../photographs/desk.js";
import { fromMarking, toMarking } from "../photographs/marks.js";
import { doubts, isDue } from "../photographs/proposal.js";
import { notice } from "../photographs/sending.js";
import { STEPS } from "../photographs/steps.js";

const DOUBLE_PRESS_MS = 500;

const form = document.querySelector("#marking");
const [save, unmeasurable, confirm] = ["#save", "#unmeasurable", "#confirm"].map((id) => form.querySelector(id));
const saved = JSON.parse(form.elements.landmarks.value || "null");
const usualScale = { scale: form.dataset.scale, scale_cm: Number(form.dataset.scaleCm) || null };

const { history } = openDesk(form, saved ? fromMarking(saved) : { ...fromMarking(null), ...usualScale }, {
  // Nothing can be said of a picture until it is on show.
  onPicture() {
    enable(save, unmeasurable);
    (document.querySelector("main > .notice") ?? form).scrollIntoView(); // It may say that a step was not saved.
  },
  // A damaged file must not hold up the rest of the queue.
  onFailure() {
    form.querySelector(".desk").remove();
    form.append(notice("The photograph could not be shown. Load this page again. If it still fails, choose “Cannot be measured” and tell the data manager."));
    enable(unmeasurable);
  },
});

/** Not so soon after the last page that a double press would answer for this picture too. */
function enable(...buttons) {
  setTimeout(() => buttons.forEach((each) => (each.disabled = false)), DOUBLE_PRESS_MS - performance.now());
}

/** Why the marks cannot be saved as they stand, if they cannot. */
function obstacle(marks) {
  if (isDue(marks)) return "Wait for the points, then check them.";
  if (!toMarking(marks) || STEPS.scale.next(marks)) return "Finish marking first.";
  if (doubts(marks).length) return "The proposal is in doubt. Mend it, or choose “The points are right” first.";
  return "";
}

// Saving confirms a proposal, but not one that is in doubt.
save.addEventListener("click", (event) => {
  const reason = obstacle(history.marks);
  form.querySelector("#warning").textContent = reason;
  if (reason) event.preventDefault();
  else if (history.marks.proposal) history.amend((marks) => (marks.proposal.isUnchecked = false));
});

history.addEventListener("change", () => {
  form.querySelector("#warning").textContent = "";
  confirm.hidden = !doubts(history.marks).length;
});

function giveKey(control, key) {
  control.ariaKeyShortcuts = key;
  const label = control.closest("label") ?? control;
  label.append(" ", Object.assign(document.createElement("kbd"), { textContent: key, ariaHidden: "true" }));
}

giveKey(confirm, "C");
form.addEventListener("htmx:afterSwap", () => {
  const tick = form.querySelector("#queries input");
  if (tick) giveKey(tick, "C");
});

document.addEventListener("keydown", (event) => {
  // A held key must not accept pictures that nobody has looked at.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const controls = [...form.querySelectorAll("[aria-keyshortcuts]:not(:checked)")];
  const control = controls.find((each) => each.ariaKeyShortcuts === event.key.toUpperCase() && each.checkVisibility());
  if (!control || document.querySelector("dialog[open]")) return;
  event.preventDefault(); // The only field is a length, which has no use for the letter.
  control.click();
});
