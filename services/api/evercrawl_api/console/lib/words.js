// Names and numbers as people read them.

import { clock } from "./times.js";

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const words = (name) => capital(name.replaceAll("_", " "));
export const count = (number) => number?.toLocaleString() ?? "–";
export const counted = (number, one, many = `${one}s`) => `${count(number)} ${number === 1 ? one : many}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const variant = (offer) => dotted(...Object.values(offer.options ?? {}));
export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);
export const commaList = (text) => lines(text.replace(/[,;|]/g, "\n"));
export const bareUrl = (url) => url.replace(/^https?:\/\/(www\.)?|\/$/g, "");

// An address or a file's name at the start keeps its case. The server's times become the reader's.
export function sentence(given) {
  const text = given.replace(/(\d{4}-\d\d-\d\d) (\d\d:\d\d:\d\d) UTC/g, (_, day, time) => clock(`${day}T${time}Z`));
  const start = /^\S*[./]\S/.test(text) ? text : capital(text);
  return /[.!?…]$/.test(start) ? start : `${start}.`;
}

// A seed that was given no id has one made of its host and a digest.
export function shopName(shop) {
  return shop.name ?? (shop.url && /-[0-9a-f]{10}(-watch)?$/.test(shop.id) ? bareUrl(shop.url) : shop.id);
}
