// Saves a result as a file.

import { boundsOf } from "./geometry.js";

const PLACE = ["page", "left", "top", "right", "bottom"];
const BOM = "\ufeff"; // without it, Excel misreads all but ASCII

function cell(value) {
  const text = String(value ?? "");
  const isFormula = /^\s*[=@+-]/.test(text) && !/^[+-][\d.,]*$/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

// Each record also gets its page, and the edges of its polygon.
export function csvOf(columns, records) {
  const placeOf = ({ page, polygon }) => [page, ...(polygon ? boundsOf(polygon).map(Math.round) : Array(4).fill(""))];
  const rows = records.map((record) => [...columns.map((column) => record[column]), ...placeOf(record)]);
  return BOM + [[...columns, ...PLACE], ...rows].map((row) => `${row.map(cell).join(",")}\r\n`).join("");
}

export const jsonOf = (answer) => `${JSON.stringify(answer, null, 2)}\n`;

export function save(name, ending, content) {
  const href = URL.createObjectURL(new Blob([content]));
  Object.assign(document.createElement("a"), { href, download: name.replace(/\.[^.]*$/, "") + ending }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
