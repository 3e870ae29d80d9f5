// The contact sheet. The server makes each picture, since a browser might turn the file another
// way, and only when it is scrolled to.

import { Refusal } from "../photographs/server-preview.js";
import { paintCrop } from "../photographs/frame.js";
import { count, element } from "./elements.js";
import { ask, contentOf } from "./server.js";

const AT_ONCE = 2;
const RETRY_MS = 3000;

const sheet = document.getElementById("sheet");
const sample = document.querySelector("#crop-all img");
const tiles = new Map(); // By each file's key.
const wanted = new Set(); // The tiles that are in sight and still blank.
let drawing = 0;

const watcher = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    if (isIntersecting) wanted.add(target);
    else wanted.delete(target);
  }
  drawNext();
}, { root: sheet, rootMargin: "100% 0px" });

export function clearSheet() {
  watcher.disconnect();
  wanted.clear();
  for (const tile of tiles.values()) URL.revokeObjectURL(tile.querySelector("img")?.src);
  tiles.clear();
  sheet.replaceChildren();
  sample.removeAttribute("src");
}

export function showSheet(rows, files, change) {
  for (const row of rows.filter((each) => each.is_picture)) {
    const tile = tiles.get(row.key) ?? addTile(row.key, files.get(row.path));
    tile.hidden = !["ready", "waiting", "left_out"].includes(row.state);
    tile.dataset.state = row.state;
    const { patient_id, visit } = row.values;
    const caption = [patient_id, visit || row.date].filter(Boolean).join(", ") || row.path;
    tile.querySelector(".caption").textContent = row.state === "left_out" ? "Left out" : caption;
    tile.querySelector("button").onclick = () => change(row);
  }
  countDrawn();
}

/** A file's own crop, by its key, takes precedence over that for all. */
export function showCrops(crops) {
  paintCrop(sheet, crops.all);
  for (const [key, tile] of tiles) paintCrop(tile, crops[key]);
}

function addTile(key, file) {
  const parts = ["picture", "caption"].map((className) => element("span", { className }));
  const tile = element("li", { file }, element("button", { type: "button" }, ...parts));
  tiles.set(key, tile);
  sheet.append(tile);
  watcher.observe(tile);
  return tile;
}

function drawNext() {
  for (const tile of wanted) {
    if (drawing === AT_ONCE) return;
    wanted.delete(tile);
    watcher.unobserve(tile);
    drawing++;
    draw(tile).finally(() => {
      drawing--;
      drawNext();
    });
  }
}

async function draw(tile) {
  const place = tile.querySelector(".picture");
  try {
    const picture = await ask("thumbnail", { file: await contentOf(tile.file) });
    if (!tile.isConnected) return; // Another folder has been chosen.
    const src = URL.createObjectURL(picture);
    place.replaceChildren(element("img", { src, alt: "" }));
    if (!sample.src) sample.src = src;
    countDrawn();
  } catch (fault) {
    place.textContent = fault.message;
    if (!(fault instanceof Refusal)) setTimeout(() => tile.isConnected && watcher.observe(tile), RETRY_MS);
  }
}

function countDrawn() {
  const [drawn, all] = [" img", ""].map((part) => sheet.querySelectorAll(`li:not([hidden])${part}`).length);
  document.getElementById("drawn").textContent = `Shown so far: ${count(drawn)} of ${count(all)}.`;
}
