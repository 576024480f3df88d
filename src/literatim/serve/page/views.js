// Turns each kind of answer into a message, items that have a place, and what can be saved.

import { element } from "./dom.js";

const percent = (share) => `${Math.floor(100 * share)}%`;
const counted = (count, one, many) => (count === 1 ? `One ${one}` : `${count} ${many}`);
const noteOf = (...parts) => parts.filter(Boolean).join("; ");
const item = ({ polygon, page }, text, note, kind = "") => ({
  polygon,
  page,
  kind,
  node: element("li", kind, element("p", "text", ...text), element("p", "note", note)),
});

function marked(line) {
  const nodes = line.chars.map((char) => {
    if (!char.inferred && (char.confidence >= 0.8 || char.text === " ")) return char.text;
    const node = element(char.inferred ? "mark" : "span", char.inferred ? "" : "doubtful", char.text);
    node.title = `${percent(char.confidence)} by sight`;
    return node;
  });
  for (const { text, at } of (line.removed ?? []).toReversed()) {
    // The style sheet shows it, so that it is not copied with the text.
    const gone = Object.assign(element("del"), { title: "seen, and removed by context" });
    gone.dataset.text = text;
    nodes.splice(at, 0, gone);
  }
  return nodes;
}

export const linesTable = (pages) => [
  ["text", "confidence", "literal"],
  pages.flatMap(({ lines, page }) => lines.map((line) => ({ ...line, page }))),
];

// `where` says what was worked on, as in " on page 2".
export function readingView(answer, where) {
  const { lines, unread, page } = answer;
  const note = (line) => noteOf(`${percent(line.confidence)} sure`, line.literal !== line.text && `by sight: ${line.literal}`, line.warning);
  return {
    message: lines.length ? `${counted(lines.length, "line", "lines")}${where}.` : `No text was read${where}.`,
    items: [
      ...lines.map((line) => item({ ...line, page }, marked(line), note(line))),
      ...unread.map((polygon) => item({ polygon, page }, ["�"], "text that could not be read", "unsure")),
    ],
    words: answer.words,
    text: answer.text,
    table: linesTable([answer]),
  };
}

export function verificationView({ excerpts, remarks, ...answer }, where, hasPages) {
  const itemOf = (excerpt) => {
    const { before, claimed, seen, after, verdict, page, polygon } = excerpt;
    const change = claimed === seen ? [element("mark", "", seen)] : [element("s", "", claimed), element("ins", "", seen)];
    const shows = seen ? `the image shows “${seen}”` : "the image does not show this";
    const same = verdict === "unsure" ? "too unclear to confirm" : "the image has this in another place";
    const note = claimed === seen ? same : verdict === "unsure" ? `unsure; it seems that ${shows}` : shows;
    return item(excerpt, [before, ...change, after], noteOf(hasPages && polygon && `page ${page}`, note), verdict);
  };
  const source = where.replace(/^ (in|on) /, "") || "the image";
  const message = {
    confirmed: `Confirmed by ${source}.`,
    contradicted: `Contradicted by ${source}.`,
    unsure: `Unsure: the text in ${source} is too unclear to tell.`,
  }[answer.verdict];
  const { claim, verdict, corrected } = answer;
  return {
    answer,
    message,
    tone: verdict,
    items: excerpts.map(itemOf),
    remarks: remarks.join("; "),
    corrected: corrected !== claim && verdict === "contradicted" ? corrected : null,
    text: [verdict, ...excerpts.map(({ before, claimed, seen, after }) => `${before}[${claimed} → ${seen}]${after}`)].join("\n"),
    table: [
      ["part", "verdict", "claimed", "seen", "start", "end"],
      [{ part: "whole text", verdict, claimed: claim }, ...excerpts.map((each) => ({ ...each, part: "difference" }))],
    ],
  };
}

export function matchesView({ matches }, where, hasPages) {
  const note = ({ page, confidence, literal, text }) =>
    noteOf(hasPages && `page ${page}`, `${percent(confidence)} sure`, literal !== text && `by sight: ${literal}`);
  return {
    message: matches.length ? `${counted(matches.length, "match", "matches")}${where}.` : `Nothing matches${where}.`,
    items: matches.map((match) => item(match, [match.text], note(match), "match")),
    text: matches.map((match) => match.text).join("\n"),
    table: [["text", "confidence", "literal"], matches],
  };
}
