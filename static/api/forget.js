// The page holds a key and patients' data in its memory. Hiding it would keep them, so it is
// loaded afresh instead.

const page = document.getElementById("page");
const api = document.getElementById("api");

function forget() {
  api.remove(); // At once, however long the server takes.
  location.replace(location.pathname);
}

// session.js hides the page when its reader signs out or is timed out.
new MutationObserver(() => page.hidden && forget()).observe(page, { attributeFilter: ["hidden"] });
addEventListener("pageshow", (event) => event.persisted && forget()); // By the Back button.

// A key needs no account. With no session to end, the page keeps its own time.
if (!document.getElementById("time-out")) {
  let deadline = Infinity;
  const forgetIfIdle = () => Date.now() > deadline && api.isConnected && forget();
  for (const name of ["keydown", "pointerdown", "input", "wheel"]) {
    addEventListener(name, () => {
      forgetIfIdle(); // Timers stop while a computer sleeps.
      deadline = Date.now() + api.dataset.idleMinutes * 60_000;
    }, { capture: true, passive: true });
  }
  setInterval(forgetIfIdle, 1000);
  // Someone has signed in. Their signing out must not leave this tab as it is.
  new BroadcastChannel("session").onmessage = ({ data: account }) => account && forget();
}
