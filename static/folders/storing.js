// Sending the files, each in a request of its own that can safely be repeated.

import { count } from "./elements.js";
import { ask, contentOf, Failure, Stop } from "./server.js";

const AT_ONCE = 2; // One travels while the server works on the other.
const MOST_TRIES = 3; // Where the file may be at fault. A lost connection is waited for without end.
const LONGEST_WAIT_S = 15;
const ENOUGH_TO_ESTIMATE = 10;

const progress = document.getElementById("progress");
const pause = document.getElementById("pause");

/**
 * Each sending has a `key`, a `file` and the `values` to send with it. Resolves to the server's
 * replies, the causes of any failures by key, and the Stop that ended it early, if one did.
 */
export async function storeAll(sendings, storedAlready) {
  const run = { replies: [], failures: new Map(), stop: null, isPaused: false };
  const waiting = [...sendings];
  const started = performance.now();

  function report(hitch) {
    const done = run.replies.length + run.failures.size;
    const [value, max] = [storedAlready + done, storedAlready + sendings.length];
    const minutes = Math.ceil((performance.now() - started) / done * (max - value) / 60_000);
    const left = done >= ENOUGH_TO_ESTIMATE ? `About ${count(minutes, "minute")} left. ` : "";
    Object.assign(progress.querySelector("progress"), { max, value });
    progress.querySelector("span").textContent = `${count(value)} of ${count(max)}. ${hitch ?? `${left}Keep this page open.`}`;
  }

  async function work() {
    while (waiting.length && !run.stop && !run.isPaused) {
      const sending = waiting.shift();
      try {
        const reply = await sendPatiently(sending, run, report);
        if (reply) run.replies.push(reply);
      } catch (fault) {
        if (fault instanceof Stop) run.stop = fault;
        else run.failures.set(sending.key, fault.message);
      }
      report();
    }
  }

  pause.onclick = () => (run.isPaused = true);
  progress.hidden = pause.hidden = false;
  report();
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  progress.hidden = pause.hidden = true;
  return run;
}

async function sendPatiently({ file, values }, run, report) {
  const content = await contentOf(file);
  let ownFailures = 0;
  for (let tries = 1; !run.stop && !run.isPaused; tries++) {
    try {
      return await ask("store", { ...values, file: content });
    } catch (fault) {
      if (!(fault instanceof Failure)) throw fault;
      if (!fault.isPassing && ++ownFailures === MOST_TRIES) throw fault;
      report(`${fault.message} Trying again.`);
      await new Promise((resolve) => setTimeout(resolve, 1000 * Math.min(tries, LONGEST_WAIT_S)));
    }
  }
}
