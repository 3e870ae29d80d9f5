// A box with `data-ticks="NAME"` ticks every box of that name. It captures the event, so that a
// form which sends itself on a change sends them ticked.
document.addEventListener("change", ({ target }) => {
  if (!target.dataset.ticks) return;
  for (const box of target.form.querySelectorAll(`[name=${target.dataset.ticks}]:enabled`)) box.checked = target.checked;
}, { capture: true });
