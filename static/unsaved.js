// Work on a form that has not been saved.

/** Whether any field differs from what the page was loaded with. */
export function isEdited(form) {
  return [...form.elements].some((field) =>
    field.matches("[type=radio], [type=checkbox]") ? field.checked !== field.defaultChecked
      : field.matches("input, textarea") && field.value !== field.defaultValue);
}

/** Ask before the page is left while `hasUnsavedWork()`, unless it is left by saving the form. */
export function guardLeaving(form, hasUnsavedWork) {
  let isSaving = false;
  form.addEventListener("htmx:beforeOnLoad", ({ detail }) => {
    isSaving ||= Boolean(detail.xhr.getResponseHeader("HX-Redirect"));
  });
  // On the window, to hear it after whatever may cancel it.
  addEventListener("submit", (event) => (isSaving ||= event.target === form && !event.defaultPrevented));
  form.addEventListener("input", () => (isSaving = false)); // The sending was stopped.
  form.addEventListener("not-saved", () => (isSaving = false));
  addEventListener("beforeunload", (event) => !isSaving && hasUnsavedWork() && event.preventDefault());
}
