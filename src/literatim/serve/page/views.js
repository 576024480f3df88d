// Turns each kind of answer into a message, items that have a place, and what can be saved.

import { element } from "./dom.js";

const percent = (share) => `${Math.floor(100 * share)}%`;
const counted = (count, one, many) => (count === 1 ? `One ${one}.` : `${count} ${many}.`);
const item = (polygon, text, note, kind = "") => ({
  polygon,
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

export function readingView(answer) {
  const note = (line) =>
    [`${percent(line.confidence)} sure`, line.literal !== line.text && `by sight: ${line.literal}`, line.warning]
      .filter(Boolean)
      .join("; ");
  return {
    message: answer.lines.length ? counted(answer.lines.length, "line", "lines") : "No text was read.",
    items: answer.lines.map((line) => item(line.polygon, marked(line), note(line))),
    words: answer.words,
    text: answer.text,
    table: [["text", "confidence", "literal"], answer.lines],
  };
}

export function verificationView(answer) {
  const claim = [...answer.claim]; // places count code points
  const before = (at) => claim.slice(0, at).join("").match(/\S*$/)[0];
  const after = (at) => claim.slice(at).join("").match(/^\S*/)[0];
  const itemOf = ({ claimed, seen, start, end, verdict, polygon, counts }) => {
    if (!counts) return item(polygon, [seen], "in the image, and not in your text", "aside");
    const change = claimed === seen ? [element("mark", "", seen)] : [element("s", "", claimed), element("ins", "", seen)];
    const shows = seen ? `the image shows “${seen}”` : "the image does not show this";
    const note = claimed === seen ? "too unclear to confirm" : verdict === "unsure" ? `unsure; it seems that ${shows}` : shows;
    return item(polygon, [before(start), ...change, after(end)], note, verdict);
  };
  const messages = {
    confirmed: "Confirmed: the image shows this text.",
    contradicted: "Contradicted: the image says something else.",
    unsure: "Unsure: the image is too unclear to tell.",
  };
  const lines = answer.differences.filter((each) => each.counts).map((each) => `${each.claimed} → ${each.seen}`);
  return {
    message: messages[answer.verdict],
    tone: answer.verdict,
    items: answer.differences.toSorted((one, other) => other.counts - one.counts).map(itemOf),
    text: [answer.verdict, ...lines].join("\n"),
    table: [["claimed", "seen", "start", "end", "verdict", "counts"], answer.differences],
  };
}

export function matchesView({ matches }) {
  const note = (match) => `${percent(match.confidence)} sure${match.literal === match.text ? "" : `; by sight: ${match.literal}`}`;
  return {
    message: matches.length ? counted(matches.length, "match", "matches") : "Nothing in the image matches.",
    items: matches.map((match) => item(match.polygon, [match.text], note(match), "match")),
    text: matches.map((match) => match.text).join("\n"),
    table: [["text", "confidence", "literal", "page"], matches],
  };
}
