// Numbers and names as the page prints them.

const GROUPED = new Intl.NumberFormat("en-US");

// Also takes the decimal strings in which wide numbers come.
export const figure = (number) => GROUPED.format(BigInt(number));
export const counted = (number, noun) =>
  `${figure(number)} ${noun}${Number(number) === 1 ? "" : "s"}`;
export const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(1)}%`;
export const hex = (address) => `0x${address.toString(16).padStart(4, "0")}`;

export function shortened(text, most) {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.slice(0, most).join("") + (characters.length > most ? "…" : "");
}

export const largest = (items, measure) =>
  items.reduce((most, item) => Math.max(most, measure(item)), 0);
