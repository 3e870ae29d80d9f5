// Asking the server to carry on from the points that stand, whenever that is due.

import { isDue, request, take } from "./proposal.js";

const PAUSE_MS = 200; // A drag is one question, not a hundred.
const ANSWER_WITHIN_MS = 20_000;
const FAILURE = {
  landmarks: {},
  doubts: [{ part: "picture", sentence: "The server could not propose points. Go on by hand. It tries again when you place or move a nipple." }],
};

export function followTracing(form, address, history, unstored) {
  let timer;
  let isAsking = false;
  const question = () => isDue(history.marks) && JSON.stringify(request(history.marks));

  async function hear({ known, through }, picture) {
    refreshCsrfToken();
    const body = new FormData();
    body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
    body.set("known", JSON.stringify(known));
    body.set("through", JSON.stringify(through));
    if (picture) body.set("picture", picture, "photograph");
    try {
      const signal = AbortSignal.timeout(ANSWER_WITHIN_MS);
      const response = await fetch(address, { method: "POST", body, signal, headers: { "HX-Request": "true" } });
      if (response.ok) return await response.json();
    } catch {
      // No answer is dealt with as a refusal is.
    }
    document.dispatchEvent(new Event("session-in-doubt"));
    return null;
  }

  async function ask() {
    const asked = question();
    if (!asked || isAsking) return;
    isAsking = true;
    const picture = unstored();
    const answer = await hear(JSON.parse(asked), picture);
    isAsking = false;
    if (question() !== asked || unstored() !== picture) return ask(); // The page has moved on.
    history.amend((marks) => take(marks, answer ?? FAILURE));
  }

  history.addEventListener("change", () => {
    clearTimeout(timer);
    timer = setTimeout(ask, PAUSE_MS);
  });
}
