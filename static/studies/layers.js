// Markings that nearly agree hide each other and the skin, so each can be switched off.
for (const box of document.querySelectorAll("[data-shows]")) {
  box.addEventListener("change", () => {
    for (const layer of document.querySelectorAll(`[data-layer="${box.dataset.shows}"]`)) {
      layer.toggleAttribute("hidden", !box.checked);
    }
  });
}
