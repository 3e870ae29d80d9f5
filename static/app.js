// What every page shares. The server enforces each rule about data that it is able to see.

// In a [data-either] group, choosing a radio empties the text box, and typing clears the radio.
document.addEventListener("input", ({ target }) => {
  const group = target.closest("[data-either]");
  if (!group) return;
  if (target.type === "radio") group.querySelector("[type=text]").value = "";
  else for (const radio of group.querySelectorAll("[type=radio]")) radio.checked = false;
}, { capture: true });

// A clinician's own grade is fixed once the preview has shown the model's.
function lockOwnGrade() {
  const seen = document.querySelector("[name=grade_when_seen]");
  if (!seen) return;
  for (const radio of document.querySelectorAll("[name=grade]")) {
    radio.disabled = !radio.checked && radio.value !== "" && radio.value !== seen.value;
  }
}
document.addEventListener("htmx:afterSwap", lockOwnGrade);
lockOwnGrade();

// Signing in again in another tab changes the CSRF token, which would cost this page its form.
function refreshCsrfToken() {
  const token = document.cookie.match(`(?:^|; )${document.body.dataset.csrfCookie}=([^;]+)`)?.[1];
  if (token) for (const input of document.getElementsByName("csrfmiddlewaretoken")) input.value = token;
}
for (const event of ["input", "submit"]) document.addEventListener(event, refreshCsrfToken, { capture: true });

// The browser sends a half-typed or impossible date as no date, so the server cannot object to it.
document.addEventListener("submit", (event) => {
  const unreadable = [...event.target.elements].find((field) => field.validity.badInput);
  if (!unreadable) return;
  event.preventDefault();
  event.stopPropagation();
  unreadable.reportValidity();
}, { capture: true });
