// The observer's page: the desk, and one key to save and go on.

import { openDesk } from "../photographs/desk.js";
import { fromMarking, toMarking } from "../photographs/marks.js";
import { doubts, isDue } from "../photographs/proposal.js";
import { STEPS } from "../photographs/steps.js";

const form = document.querySelector("#marking");
const [save, unmeasurable, confirm] = ["#save", "#unmeasurable", "#confirm"].map((id) => form.querySelector(id));
const saved = JSON.parse(form.elements.landmarks.value || "null");
const usualScale = { scale: form.dataset.scale, scale_cm: Number(form.dataset.scaleCm) || null };

const { history } = openDesk(form, saved ? fromMarking(saved) : { ...fromMarking(null), ...usualScale }, {
  // Nothing can be said of a picture until it is on show.
  onPicture() {
    save.disabled = unmeasurable.disabled = false;
    (document.querySelector("main > .notice") ?? form).scrollIntoView(); // It may say that a step was not saved.
  },
});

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
confirm.ariaKeyShortcuts = "C";
confirm.append(" ", Object.assign(document.createElement("kbd"), { textContent: "C", ariaHidden: "true" }));

document.addEventListener("keydown", (event) => {
  // A held key must not accept pictures that nobody has looked at.
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches("textarea, input:not([type=radio], [type=checkbox], [type=range])")) return;
  const controls = [...form.querySelectorAll("[aria-keyshortcuts]")];
  const control = controls.find((each) => each.ariaKeyShortcuts === event.key.toUpperCase());
  if (control?.checkVisibility() && !document.querySelector("dialog[open]")) control.click();
});
