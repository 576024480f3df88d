// What each example sets, by its file.

// Two amounts have changed rows, so the total still adds up.
const TRANSCRIPT = `# Invoice 4471

| Item | Count | Amount |
| --- | --- | --- |
| Rope, hemp | 12 | 148.80 |
| Lantern | 3 | 65.00 |
| Harbour chart | 1 | 83.40 |
| Total | 16 | 297.20 |`;

export const EXAMPLES = {
  "invoice.png": { claim: TRANSCRIPT },
  "sign.jpg": {},
  "worn.jpg": { context: 0.7 },
  "label.jpg": { pattern: String.raw`\d\d/20\d\d` },
};
