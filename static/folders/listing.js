// The chosen files, as the server is told of them.

const MOST_COMPARED_BYTES = 25 * 2 ** 20; // A larger file is refused anyway.
const AT_ONCE = 8; // Most of a small file's time goes in waiting for it.

/** By each one's path within the folder. */
export function byPath(chosen) {
  const pathOf = (file) => file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name;
  return new Map([...chosen].map((file) => [pathOf(file), file]));
}

/** Only files of one size can be the very same picture, so few have to be read. */
export async function describe(files, onProgress) {
  const sizes = new Map();
  for (const { size } of files.values()) sizes.set(size, (sizes.get(size) ?? 0) + 1);
  const rowOf = async ([path, file]) => {
    const mayHaveTwin = sizes.get(file.size) > 1 && file.size <= MOST_COMPARED_BYTES;
    return [path, file.size, file.lastModified, mayHaveTwin ? await checksum(file).catch(() => "") : ""];
  };
  const [waiting, rows] = [[...files], []];
  while (waiting.length) {
    onProgress(rows.length);
    rows.push(...(await Promise.all(waiting.splice(0, AT_ONCE).map(rowOf))));
  }
  return JSON.stringify(rows);
}

// Not crypto.subtle, which a page served without https lacks.
async function checksum(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  let [one, other] = [0x811c9dc5, 0];
  for (let at = 0; at < bytes.length; at++) {
    one = Math.imul(one ^ bytes[at], 0x01000193); // FNV-1a.
    other = (Math.imul(other, 65599) + bytes[at]) | 0; // sdbm.
  }
  return `${file.size} ${one} ${other}`;
}
