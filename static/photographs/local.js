// Showing a file from this computer. It is read by the browser and sent nowhere.

const HEIC_NOT_SHOWN = "This browser cannot show this HEIC photograph. Store it in her record first, or save a copy as a JPEG and open that.";

const isHeic = ({ name, type }) => /^image\/hei[cf]/.test(type) || /\.(heic|heif|hif)$/i.test(name);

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
    if (isHeic(file)) throw new Error(HEIC_NOT_SHOWN);
    throw new Error("This file cannot be read as an image. Choose a JPEG or PNG.");
  }
}
