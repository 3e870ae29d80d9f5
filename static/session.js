// The server ends a session. This tells it of typing and marking, warns before the end, and then
// hides the page, which keeps a half-filled form until the same person has signed in again.

(() => {
  const WARNING_MS = 120_000;
  const ASK_EVERY_MS = 20_000;
  const ASK_NEAR_THE_END_MS = 5000; // Another tab may be in use.
  const SHORTEST_IDLE_MS = 300_000;
  const ANSWER_WITHIN_MS = 4000;
  const FORM = { "Content-Type": "application/x-www-form-urlencoded" };
  const POLL = { "HX-Request": "true" }; // The server does not count it as activity.

  // Signing in or out loads a page, and every other tab should learn of it at once.
  const tabs = new BroadcastChannel("session");
  const warning = document.getElementById("time-out");
  tabs.postMessage(warning?.dataset.account ?? null);
  if (!warning) return;
  if (document.querySelector("[data-closes-tab]")) setTimeout(() => window.close(), 300);

  const { account, session, signIn } = warning.dataset;
  const [page, locked] = [document.getElementById("page"), document.getElementById("locked")];
  let deadline = Date.now() + SHORTEST_IDLE_MS; // Until the server says.
  let signedIn = account;
  let canExtend = true;
  let wasWarnedOfEnd = false;
  let wasUsed = false;
  let askedAt = 0;
  let asking = Promise.resolve();
  let place;

  function show(condition, isShown) {
    for (const each of document.querySelectorAll(`[data-if=${condition}]`)) each.hidden = !isShown;
  }

  async function hearFromServer() {
    refreshCsrfToken();
    const csrfmiddlewaretoken = document.querySelector("[name=csrfmiddlewaretoken]").value;
    const request = wasUsed
      ? { method: "POST", headers: FORM, body: new URLSearchParams({ csrfmiddlewaretoken }) }
      : { headers: POLL };
    wasUsed = false;
    try {
      const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
      const answer = await (await fetch(session, { ...request, signal })).json();
      ({ account: signedIn, canExtend } = answer);
      if (signedIn === account) deadline = Date.now() + answer.secondsLeft * 1000;
    } catch {
      wasUsed ||= "method" in request; // The last known deadline stands.
    }
    update();
  }

  function ask() {
    askedAt = Date.now();
    asking = asking.then(hearFromServer);
  }

  function update() {
    const left = deadline - Date.now();
    if (signedIn !== account || left < 0) return lock();
    unlock();
    if (left > WARNING_MS) {
      wasWarnedOfEnd = false;
      warning.close();
      return;
    }
    show("idle", canExtend);
    show("final", !canExtend);
    const text = left > 60_000 ? "2 minutes" : `${Math.ceil(left / 10_000) * 10} seconds`;
    document.getElementById("time-left").textContent = text;
    if (!warning.open && !wasWarnedOfEnd) warning.showModal();
    wasWarnedOfEnd = !canExtend;
  }

  function lock() {
    show("other", signedIn && signedIn !== account);
    if (page.hidden) return;
    warning.close();
    place = { field: document.activeElement, top: scrollY };
    [page.hidden, locked.hidden] = [true, false];
    locked.focus();
    // A page with nothing to fill in has nothing to keep, and is better gone than hidden.
    const fields = "main :is(form[method=post], form[hx-post]) :is(input:not([type=hidden]), select, textarea)";
    if (signedIn === null && !page.querySelector(fields)) {
      location.replace(`${signIn}?next=${encodeURIComponent(location.pathname + location.search)}`);
    }
  }

  function unlock() {
    if (!page.hidden) return;
    refreshCsrfToken();
    [page.hidden, locked.hidden] = [false, true];
    place.field.focus({ preventScroll: true });
    scrollTo({ top: place.top });
  }

  // The clock is read afresh each time, since timers stop while a computer sleeps.
  setInterval(() => {
    const left = deadline - Date.now();
    const isNearTheEnd = left < WARNING_MS && !page.hidden;
    if (Date.now() - askedAt >= (isNearTheEnd ? ASK_NEAR_THE_END_MS : ASK_EVERY_MS)) ask();
    else if (left < 0) asking.then(update);
  }, 1000);
  tabs.onmessage = ({ data }) => (data !== account || page.hidden || warning.open) && ask();
  document.addEventListener("visibilitychange", () => document.hidden || ask());
  // A form may replace the session, and a question that crossed it would be told that it had ended.
  page.addEventListener("submit", () => (askedAt = Date.now()));
  document.addEventListener("session-in-doubt", ask); // A request has failed.

  function staySignedIn() {
    wasUsed = true;
    ask();
  }
  for (const name of ["submit", "cancel"]) warning.addEventListener(name, staySignedIn);

  for (const name of ["keydown", "pointerdown", "input", "wheel"]) {
    addEventListener(name, (event) => {
      // A page's keyboard shortcuts must not work on what cannot be seen.
      if (page.hidden || warning.open) event.stopImmediatePropagation();
      else wasUsed ||= event.isTrusted;
    }, { capture: true, passive: true });
  }
})();
