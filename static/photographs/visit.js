// Photograph and grade. The picture stays in this document until it is saved with its marking, so
// her page does not load the marking page: it turns into it.

import { causeOf, copyOf, fetchPreview, Refusal, showProgress } from "./server-preview.js";
import { openVisitDesk } from "./visit-desk.js";

const find = (selector) => document.querySelector(`.start-visit ${selector}`);
let latest = new AbortController();
let showOnDesk;
let retry;

/** `getFile` gives the picture, and may be asked again after a failure. */
async function start(getFile) {
  latest.abort(); // An answer about an earlier picture must never be taken for this one's.
  latest = new AbortController();
  const { signal } = latest;
  retry = () => start(getFile);
  try {
    report({ isWaiting: true });
    const original = await copyOf(await getFile(), find("").dataset.mostMegabytes);
    if (!document.getElementById("marking") && !(await becomeMarkingPage(signal))) return;
    report({ isWaiting: true });
    const form = document.getElementById("marking");
    const onProgress = (event) => showProgress(find("progress"), event);
    refreshCsrfToken();
    const copy = await fetchPreview(form, original, { signal, onProgress, isToMark: true });
    showOnDesk ??= openVisitDesk(form);
    await showOnDesk({ original, copy }, signal);
    find("label span").textContent = "Retake";
    report({});
  } catch (fault) {
    if (!signal.aborted) report({ message: fault.message, canRetry: !(fault instanceof Refusal) });
  }
}

function report({ isWaiting = false, message = "", canRetry = false }) {
  find("progress").removeAttribute("value");
  find("[data-waiting]").hidden = !isWaiting;
  find("[role=alert]").textContent = message;
  find("[data-retry]").hidden = !canRetry;
}

/** False if the server sends us elsewhere, as it does once her consent is withdrawn. */
async function becomeMarkingPage(signal) {
  const address = find("").dataset.page;
  const { response: page, responseURL } = await get(address, "document");
  signal.throwIfAborted();
  if (!page.getElementById("pose")) {
    location.assign(address);
    return false;
  }
  await Promise.all([...page.querySelectorAll("link[rel=stylesheet]")].map(addStyles));
  signal.throwIfAborted();
  const main = document.querySelector("main");
  main.replaceChildren(...page.querySelector("main").children);
  htmx.process(main);
  main.focus();
  history.pushState(null, "", responseURL);
  document.title = page.title;
  const { pathname } = location;
  addEventListener("popstate", () => location.pathname !== pathname && location.reload());
  return true;
}

function get(address, responseType) {
  const request = Object.assign(new XMLHttpRequest(), { responseType, timeout: 30_000 });
  request.open("GET", address);
  request.setRequestHeader("HX-Request", "true"); // To be told of a sign-out, and not redirected.
  request.send();
  return new Promise((resolve, reject) => request.addEventListener("loadend", () => {
    if (request.status === 200) resolve(request);
    else reject(new Error(`The marking could not be opened. ${causeOf(request)}`));
  }));
}

/** Moves a style sheet's link into this document's head, and waits for it. */
function addStyles(link) {
  link.remove();
  if ([...document.head.querySelectorAll("link")].some(({ href }) => href === link.href)) return null;
  return new Promise((resolve) => {
    for (const name of ["load", "error"]) link.addEventListener(name, resolve);
    document.head.append(link);
  });
}

function takeFrom(input) {
  const [file] = input.files;
  if (!file) return;
  start(() => file).then(() => (input.value = "")); // Or choosing the same file again would go unnoticed.
}

document.addEventListener("change", ({ target }) => target.matches(".start-visit [type=file]") && takeFrom(target));
document.addEventListener("click", ({ target }) => {
  if (target.matches(".start-visit [data-retry]")) retry();
  if (target.matches("[data-drawing]")) start(async () => (await get(target.dataset.drawing, "blob")).response);
});
// Back must not bring an uncut picture out of the browser's memory.
addEventListener("pageshow", ({ persisted }) => persisted && showOnDesk && location.reload());
document.querySelectorAll(".start-visit [type=file]").forEach(takeFrom); // Chosen before this script arrived.
if (location.hash === "#drawing") find("[data-drawing]")?.click(); // Chosen before her consent was asked.
