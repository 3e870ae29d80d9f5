// A photograph is fetched, and so audited, only when it is asked for: others may be in the room.
for (const button of document.querySelectorAll("[data-reveals]")) {
  const group = button.closest("[data-photographs]");
  const images = group.querySelectorAll("[data-address]");
  const failure = group.querySelector("[data-not-shown]");
  const [toShow, toHide] = button.children;

  function show(isShown) {
    for (const image of images) {
      if (isShown) image.setAttribute("href", image.dataset.address);
      image.toggleAttribute("hidden", !isShown);
    }
    [toShow.hidden, toHide.hidden] = [isShown, !isShown];
  }

  button.addEventListener("click", () => show(toHide.hidden));
  for (const image of images) image.addEventListener("error", () => (failure.hidden = false));

  // Coming back to the page, or signing in again after a time-out, may be with another patient.
  addEventListener("pagehide", () => show(false));
  new MutationObserver(() => show(false)).observe(document.getElementById("page"), { attributeFilter: ["hidden"] });
}
