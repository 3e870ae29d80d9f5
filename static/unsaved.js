// Work on a form that has not been saved.

/** Whether any field differs from what the page was loaded with. */
export function isEdited(form) {
  return [...form.elements].some((field) =>
    field.matches("[type=radio], [type=checkbox]") ? field.checked !== field.defaultChecked
      : field.matches("input, textarea") && field.value !== field.defaultValue);
}
