// Sending any form so that nothing typed is lost, and saying so when it fails.
// The server's half is bcct_app/core/open_forms.py.

import { causeOf, reasonOf } from "./causes.js";

const SECOND_PRESS_MS = 5000;
const ANSWER_WITHIN_MS = 15_000;
const LOOK_FOR_REFUSAL_EVERY_MS = 100;

// Neither is there on a page that was opened while signed out.
const { account, session } = document.getElementById("time-out")?.dataset ?? {};

// The server refuses a page's work once another person has signed in on this browser.
document.addEventListener("formdata", ({ target: form, formData }) => {
  if (account && isPost(form)) formData.set("page_account", account);
});
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (account && detail.verb === "post") detail.parameters.page_account = account;
});

function isPost(form) {
  return form.getAttribute("method") === "post";
}

// Messages

const LASTING_CAUSES = ["403", "404", "413"];

const notices = new WeakMap();

/** A paragraph for the caller to place. It replaces any earlier one about this element. */
function newNotice(element, text) {
  removeNotice(element);
  const notice = document.createElement("p");
  notice.className = "notice warning failure";
  notice.role = "alert";
  notice.textContent = text;
  notices.set(element, notice);
  return notice;
}

function removeNotice(element) {
  notices.get(element)?.remove();
}

function reportNotSaved(form, button, reason, { isCertain = true } = {}) {
  const outcome = isCertain ? "Not saved." : "This may not have been saved.";
  const advice = LASTING_CAUSES.includes(reason) ? "Your work is still here." : "Your work is still here: try again.";
  const notice = newNotice(form, `${outcome} ${causeOf(reason)} ${advice}`);
  const place = button?.closest(".actions") ?? button;
  if (place?.isConnected) place.before(notice);
  else form.append(notice);
  notice.scrollIntoView({ block: "center" });
  form.dispatchEvent(new Event("not-saved"));
  askAboutSession();
}

/** session.js hides the page if the session is why something failed. */
function askAboutSession() {
  document.dispatchEvent(new Event("session-in-doubt"));
}

// Plain forms. A browser gives up the page for whatever comes back, even for its own error page.

let lastPress = null;
let checking = null; // The form that is waiting for the server to be asked.
let cleared = null; // The form that is being sent again, now that the server has answered.
let refusalWatch;

document.addEventListener("submit", (event) => {
  const { target: form, submitter: button } = event;
  if (event.defaultPrevented || !isPost(form)) return;
  if (form === cleared) {
    notePress(form, button);
  } else if (form === checking || isSecondPress(form, button)) {
    event.preventDefault();
  } else if (account && holdsWork(form)) {
    event.preventDefault();
    sendIfServerIsReady(form, button);
  } else if (form.hasAttribute("data-signs-out") && !navigator.onLine) {
    event.preventDefault();
    signOutIfServerAnswers(form, button);
  } else {
    checking = null; // A form that was sent late would cut across this one, which may be Sign out.
    notePress(form, button);
  }
});

// A second press would be refused as a clash with the first, and hide that the first was saved.
// A download leaves the page in place, so any other button, or a changed form, has to work.
function isSecondPress(form, button) {
  if (lastPress?.form !== form || lastPress.button !== button) return false;
  return performance.now() - lastPress.at < SECOND_PRESS_MS;
}

function notePress(form, button) {
  if (!form.hasAttribute("data-repeatable")) lastPress = { form, button, at: performance.now() };
}

for (const name of ["input", "pageshow"]) addEventListener(name, () => (lastPress = null));

function holdsWork(form) {
  if (form.getAttribute("role") === "search") return false;
  return [...form.elements].some((field) => field.matches("input:not([type=hidden]), select, textarea"));
}

async function sendIfServerIsReady(form, button) {
  removeNotice(form);
  checking = form;
  form.ariaBusy = "true";
  const obstacle = await findObstacle();
  form.ariaBusy = null;
  if (checking !== form) return; // Another form has been sent meanwhile.
  checking = null;
  if (obstacle) reportNotSaved(form, button, obstacle);
  else send(form, button);
}

// The browser's error page would look as if it had worked. A server on this computer still answers.
async function signOutIfServerAnswers(form, button) {
  checking = null;
  if ((await findObstacle()) !== "0") return send(form, button);
  const notice = newNotice(form, `You are still signed in. ${causeOf(0)} Close the browser, or try again.`);
  document.querySelector("main").prepend(notice);
  notice.scrollIntoView({ block: "center" });
}

/** The reason why a form would not be taken just now, if there is one. */
async function findObstacle() {
  try {
    const response = await fetch(session, { signal: AbortSignal.timeout(ANSWER_WITHIN_MS) });
    if (!response.ok) return String(response.status);
    const answer = await response.json();
    return answer.account === account ? null : "signed-out";
  } catch {
    return "0";
  }
}

function send(form, button) {
  const attempt = String(crypto.getRandomValues(new Uint32Array(1))[0]);
  const addAttempt = ({ formData }) => formData.set("page_attempt", attempt);
  form.addEventListener("formdata", addAttempt);
  cleared = form;
  form.requestSubmit(button);
  cleared = null;
  form.removeEventListener("formdata", addAttempt);
  watchForRefusal(form, button, attempt);
}

/** If the form fails even so, the server leaves this page in place and names the reason in a cookie. */
function watchForRefusal(form, button, attempt) {
  clearInterval(refusalWatch);
  refusalWatch = setInterval(() => {
    const reason = document.cookie.match(`(?:^|; )bcct_not_saved_${attempt}=([^;]+)`)?.[1];
    if (!reason) return;
    clearInterval(refusalWatch);
    lastPress = null;
    reportNotSaved(form, button, reason);
  }, LOOK_FOR_REFUSAL_EVERY_MS);
}

// htmx. Its requests either save a form, or refresh a part of the page: a preview or a progress bar.

function isSaving(request) {
  return request.triggeringEvent?.type === "submit";
}

// A preview that no longer matches the form must not look current.
document.addEventListener("input", ({ target }) => {
  target.form?.querySelector("#preview")?.classList.add("outdated");
});
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.target.id !== "preview") return;
  detail.target.classList.add("outdated"); // An answer to earlier typing may have just cleared it.
  detail.timeout = ANSWER_WITHIN_MS;
});

document.addEventListener("htmx:beforeRequest", ({ detail: { requestConfig: request } }) => {
  if (isSaving(request)) removeNotice(request.elt);
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.isError) return;
  removeNotice(detail.requestConfig.elt);
  detail.target.classList.remove("outdated", "failed");
});

for (const name of ["htmx:sendError", "htmx:responseError", "htmx:timeout"]) {
  document.addEventListener(name, ({ detail: { requestConfig: request, xhr } }) => {
    const reason = reasonOf(xhr);
    if (!isSaving(request)) return reportNotRefreshed(request, reason);
    // The answer may have been lost on its way back.
    const isCertain = !navigator.onLine || !["0", "502", "504"].includes(reason);
    reportNotSaved(request.elt, request.triggeringEvent.submitter, reason, { isCertain });
  });
}

function reportNotRefreshed({ elt: source, target, verb, path }, reason) {
  const text = `This could not be brought up to date. ${causeOf(reason)}`;
  const shown = notices.get(source);
  const isPoll = verb === "get";
  if (isPoll && shown?.isConnected && shown.textContent === text) return; // It tries again by itself.

  const notice = newNotice(source, text);
  target.before(notice);
  if (!isPoll) {
    notice.append(retryButton(() => htmx.ajax(verb, path, { source })));
    // Hidden and not emptied, since it may hold answers, or the note that a grade has been seen.
    target.classList.add("failed");
    target.dispatchEvent(new Event("not-refreshed"));
  }
  askAboutSession();
}

function retryButton(retry) {
  const button = document.createElement("button");
  button.type = "button";
  button.className = "button secondary";
  button.textContent = "Try again";
  button.addEventListener("click", () => retry().catch(() => {})); // A failure reports itself.
  return button;
}
