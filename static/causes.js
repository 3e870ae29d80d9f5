// Why a request failed, in words. The server's reasons are in bcct_app/core/open_forms.py.

// By the server's reason, or else by the status. No answer at all has the status 0.
const CAUSES = {
  0: "The server could not be reached.",
  "signed-out": "You had been signed out.",
  "two-factor": "You have to set up two-factor sign-in first, in another tab.",
  busy: "The database is busy with a long task, such as an import.",
  403: "You do not have access to this.",
  404: "The record has been merged or removed, or a consent withdrawn.",
  413: "That is more than the server accepts at once. Send fewer or smaller files.",
  507: "The server's disk is full, so tell an administrator.",
};

export function causeOf(reason) {
  return CAUSES[reason] ?? `The server answered with error ${reason}.`;
}

/** Of an XMLHttpRequest that has ended. */
export function reasonOf(request) {
  return request.getResponseHeader("Not-Saved") ?? String(request.status);
}
