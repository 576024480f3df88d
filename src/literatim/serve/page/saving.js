// Saves a result as a file.

function cell(value) {
  const text = String(value);
  const isFormula = /^\s*[=@+-]/.test(text) && !/^[+-][\d.,]*$/.test(text);
  return `"${isFormula ? "'" : ""}${text.replaceAll('"', '""')}"`;
}

function csv([columns, records]) {
  const rows = [columns, ...records.map((record) => columns.map((column) => record[column]))];
  return rows.map((row) => row.map(cell).join(",")).join("\n");
}

export function save(name, kind, { text, table, answer }) {
  const content = { txt: () => text, csv: () => csv(table), json: () => JSON.stringify(answer, null, 2) }[kind]();
  const href = URL.createObjectURL(new Blob([content, "\n"]));
  Object.assign(document.createElement("a"), { href, download: `${name.replace(/\.[^.]*$/, "")}.${kind}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
