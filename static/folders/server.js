// The folder page's requests. The server's half is bcct_app/folders/views.py.

import { causeOf, post, Refusal, signedFormData } from "../photographs/server-preview.js";

const form = document.getElementById("folder");

/** Nothing more can be sent. `isGone` if that is because the server has forgotten the folder. */
export class Stop extends Error {}

/** Trying again may help. `isPassing` if it is surely no fault of this request's. */
export class Failure extends Error {}

/** A copy in memory, so that a file which has changed or gone is not taken for a lost connection. */
export async function contentOf(file) {
  try {
    return new Blob([await file.arrayBuffer()]);
  } catch {
    throw new Refusal("This file could not be read. If it has changed, choose the folder again.");
  }
}

/** The reply to one of the form's addresses: a Blob if it is a picture, and else its JSON. */
export async function ask(address, values) {
  const body = signedFormData(form);
  for (const [name, value] of Object.entries(values)) body.set(name, value);
  const request = await post(form.dataset[address], body);
  const { status, response } = request;
  if (status === 200 && response.type === "image/jpeg") return response;
  if (response?.type === "application/json") {
    const reply = JSON.parse(await response.text());
    if (reply.refusal) throw new Refusal(reply.refusal);
    if (reply.stop) throw Object.assign(new Stop(reply.stop), { isGone: status === 410 });
    return reply;
  }
  const isPassing = [0, 502, 503, 504].includes(status) || Boolean(request.getResponseHeader("Not-Saved"));
  throw Object.assign(new Failure(causeOf(request)), { isPassing });
}
