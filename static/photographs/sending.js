// Saving without leaving the page, so that a refusal loses neither the picture nor the typing.

import { guardLeaving } from "../unsaved.js";

export function notice(text) {
  const paragraph = document.createElement("p");
  paragraph.className = "notice warning";
  paragraph.role = "alert";
  paragraph.textContent = text;
  return paragraph;
}

/** Call `report(status)` when a request from this element gets no page in answer. */
export function onFailure(element, report) {
  for (const name of ["htmx:sendError", "htmx:responseError"]) {
    element.addEventListener(name, ({ target, detail }) => target === element && report(detail.xhr.status));
  }
}

export function guard(form, hasUnsavedWork) {
  guardLeaving(form, hasUnsavedWork);
  form.querySelector("#problems").addEventListener("htmx:afterSettle", () => {
    form.querySelector("#save").scrollIntoView({ block: "nearest" });
  });
  onFailure(form, (status) => {
    const cause = {
      0: "The server could not be reached. Your work is still here: try again.",
      404: "The record or the photograph has been merged or removed, or her consent withdrawn.",
      413: "That is more than the server accepts at once. Send fewer or smaller files.",
    }[status] ?? `The server answered with error ${status}. Your work is still here: try again.`;
    form.querySelector("#problems").replaceChildren(notice(`Not saved. ${cause}`));
  });
}
