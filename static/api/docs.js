const domNode = document.getElementById("api");

SwaggerUIBundle({
  domNode,
  url: domNode.dataset.schema,
  syntaxHighlight: false, // Its colours have too little contrast.
  validatorUrl: null, // Its badge would send the schema's address to the internet.
});

// Swagger UI leaves its controls unnamed, and its scrolling examples out of the keyboard's reach.
new MutationObserver(() => {
  for (const control of domNode.querySelectorAll(".opblock :is(input, select, textarea):not([aria-label])")) {
    const row = control.closest("[data-param-name], [data-property-name]")?.dataset;
    const unnamed = control.matches("select") ? "Example" : "Request body";
    if (!control.labels.length) control.ariaLabel = row?.paramName ?? row?.propertyName ?? unnamed;
  }
  // The browser would offer a key or an identifier to whoever types here next.
  for (const input of domNode.querySelectorAll("input:not([autocomplete])")) input.autocomplete = "off";
  for (const example of domNode.querySelectorAll("pre:not([tabindex])")) example.tabIndex = 0;
}).observe(domNode, { childList: true, subtree: true });
