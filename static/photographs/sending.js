// Saving without leaving the page, so that a refusal loses neither the picture nor the typing.

import { guardLeaving } from "../unsaved.js";

export function notice(text) {
  const paragraph = document.createElement("p");
  paragraph.className = "notice warning";
  paragraph.role = "alert";
  paragraph.textContent = text;
  return paragraph;
}

export function guard(form, hasUnsavedWork) {
  guardLeaving(form, hasUnsavedWork);
  form.querySelector("#problems").addEventListener("htmx:afterSettle", () => {
    form.querySelector("#save").scrollIntoView({ block: "nearest" });
  });
}
