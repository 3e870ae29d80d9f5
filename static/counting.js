// The outcomes are counted afresh, which takes seconds in a large unit. Say that they are coming.
{
  const NOTICED_AFTER_MS = 400;
  const status = document.getElementById("counting");
  let timer;

  const hide = () => {
    clearTimeout(timer);
    status.firstElementChild.hidden = true;
  };

  // Neither a download nor a jump within this page would replace it, and so end the wait.
  const leaveFor = ({ pathname, search, hash }) => {
    const isPage = pathname.startsWith(status.dataset.pages) && pathname.endsWith("/");
    const isJump = hash && pathname === location.pathname && search === location.search;
    hide();
    if (isPage && !isJump) timer = setTimeout(() => (status.firstElementChild.hidden = false), NOTICED_AFTER_MS);
  };

  addEventListener("click", (event) => {
    const link = event.target.closest("a[href]");
    const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (link && !opensElsewhere) leaveFor(new URL(link.getAttribute("href"), location)); // A link in SVG has no pathname.
  });
  addEventListener("submit", ({ target: form, defaultPrevented }) => {
    if (defaultPrevented || form.method !== "get") return;
    const address = new URL(form.action, location);
    address.search = new URLSearchParams(new FormData(form));
    leaveFor(address);
  });
  addEventListener("keydown", ({ key }) => key === "Escape" && hide());
  addEventListener("pagehide", hide);
}
