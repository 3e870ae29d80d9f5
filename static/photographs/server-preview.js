// Asking the server for a small copy of a file, upright just as it would be stored.

import * as causes from "../causes.js";

const LONGEST_SILENCE_MS = 60_000;

/** The file itself is unfit, so trying again cannot help. */
export class Refusal extends Error {}

export function showProgress(bar, { loaded, total }) {
  // Once all is sent, the server's work has no measure.
  if (loaded < total) bar.value = loaded / total;
  else bar.removeAttribute("value");
}

/** A copy in memory, so that what is stored is what was shown even if the file changes on disk. */
export async function copyOf(file, most) {
  if (file.size > most * 2 ** 20) throw new Refusal(`This file is over ${most} MB. Save a smaller copy.`);
  try {
    return new File([await file.arrayBuffer()], file.name, { type: file.type });
  } catch {
    throw new Refusal("This file could not be read. Choose it again.");
  }
}

/** A JPEG, as a Blob. Throws an Error whose message is fit to show. */
export async function fetchPreview(form, file, { signal, onProgress, isToMark = false }) {
  const body = signedFormData(form);
  body.set("to_mark", isToMark);
  body.set("file", file, "photograph"); // Its own name may be hers.

  const request = await post(form.dataset.preview, body, signal, onProgress);
  const { status, response } = request;
  if (status === 200 && response.type === "image/jpeg") return response;
  if (status === 422 && response.type === "application/json") throw new Refusal(JSON.parse(await response.text()).refusal);

  signal.throwIfAborted();
  throw new Error(`This photograph could not be shown. ${causeOf(request)}`);
}

/** Empty, but for what shows that it comes from this page and this account. */
export function signedFormData(form) {
  const body = new FormData();
  body.set("csrfmiddlewaretoken", form.elements.csrfmiddlewaretoken.value);
  body.set("page_account", document.getElementById("time-out").dataset.account);
  return body;
}

/** Why a request failed, as a sentence. */
export function causeOf(request) {
  document.dispatchEvent(new Event("session-in-doubt")); // session.js hides the page if that is why.
  return causes.causeOf(causes.reasonOf(request));
}

/** The request, once it has ended in any way. Not `fetch`, which tells nothing of an upload's progress. */
export function post(address, body, signal, onProgress) {
  signal?.throwIfAborted();
  const request = new XMLHttpRequest();
  const stop = () => request.abort();
  let silence = setTimeout(stop, LONGEST_SILENCE_MS);
  signal?.addEventListener("abort", stop);
  request.upload.addEventListener("progress", (event) => {
    clearTimeout(silence); // A slow network may take as long as it needs.
    silence = setTimeout(stop, LONGEST_SILENCE_MS);
    onProgress?.(event);
  });
  request.open("POST", address);
  request.setRequestHeader("HX-Request", "true"); // To be told of a sign-out, and not redirected.
  request.responseType = "blob";
  request.send(body);
  return new Promise((resolve) => request.addEventListener("loadend", () => resolve(request)));
}
