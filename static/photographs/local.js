// Showing a file from this computer. It is read by the browser and sent nowhere.

/** A decoded image, which the browser has turned upright. */
export async function load(address) {
  const image = new Image();
  image.src = address;
  await image.decode();
  return image;
}

/** Throws an Error whose message is fit to show. */
export async function open(file) {
  const address = URL.createObjectURL(file);
  try {
    if (file.type === "image/svg+xml") throw new TypeError("It has no size in pixels.");
    return await load(address);
  } catch {
    URL.revokeObjectURL(address);
    throw new Error("This file cannot be read as an image. Choose a JPEG or PNG.");
  }
}
