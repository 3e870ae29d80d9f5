// Names of files are the user's text, so they only ever become text nodes.

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function count(number, one = "", many = one && `${one}s`) {
  return `${number.toLocaleString("en-GB")} ${number === 1 ? one : many}`.trim();
}
