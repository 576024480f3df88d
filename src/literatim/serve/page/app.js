// Sends the image with the controls' settings, and shows the answer.

import { Stage } from "./stage.js";

const $ = (id) => document.getElementById(id);
const stage = new Stage($("canvas"), () => choose("box"));
let [file, mode, text] = [null, "whole", ""];
let [reading, outdated] = [false, false];

function element(tag, className, content = "") {
  return Object.assign(document.createElement(tag), { className, textContent: content });
}

function lineOf(line) {
  const chars = element("div", "chars");
  chars.role = "img";
  chars.ariaLabel = line.text;
  for (const char of line.chars) {
    const cell = element(char.inferred ? "mark" : "span", "char", char.text);
    cell.dataset.seen = Math.floor(100 * char.confidence);
    cell.classList.toggle("doubtful", char.confidence < 0.8);
    cell.classList.toggle("space", char.text === " ");
    chars.append(cell);
  }
  const seen = line.literal === line.text ? "" : `; by sight alone: ${line.literal}`;
  const item = element("li", "");
  item.append(chars, element("p", "note", `${Math.floor(100 * line.confidence)}% sure${seen}`));
  return item;
}

function say(message, fault = false) {
  $("message").textContent = message;
  $("message").classList.toggle("fault", fault);
}

function show(answer) {
  const lines = answer.lines ?? (answer.text ? [answer] : []);
  text = answer.text ?? "";
  $("lines").replaceChildren(...lines.map(lineOf));
  $("copy").disabled = !text;
  if (answer.words) {
    stage.mark(null, answer.words.map((w) => w.polygon.map(([x, y]) => [x / answer.width, y / answer.height])));
  }
  const warning = answer.warning?.includes("--detect") ? "This looks like a whole photo. Find all text, or drag a box." : answer.warning;
  const count = ["No text was read.", "One line."][lines.length] ?? `${lines.length} lines.`;
  say(answer.error ?? warning ?? count, "error" in answer);
}

async function ask() {
  const form = new FormData();
  form.append("detect", mode === "detect");
  if (!$("context").disabled) form.append("context", $("context").value);
  if ($("pattern").value) form.append("pattern", $("pattern").value);
  try {
    form.append("image", mode === "box" ? await stage.cutOut() : file, "image");
    return await (await fetch("v1/read", { method: "POST", body: form })).json();
  } catch {
    return { error: "The server did not answer. Is it still running?" };
  }
}

// One request at a time. If the settings changed meanwhile, its answer is dropped for the next.
async function read() {
  outdated = true;
  if (reading || !file) return;
  reading = $("result").ariaBusy = true;
  let answer;
  while (outdated) {
    outdated = false;
    answer = await ask();
  }
  reading = $("result").ariaBusy = false;
  show(answer);
}

function choose(chosen) {
  mode = chosen;
  for (const id of ["whole", "detect"]) Object.assign($(id), { ariaPressed: id === mode, disabled: false });
  stage.mark(mode === "box" ? stage.box : null);
  read();
}

async function open(given) {
  if (!given) return;
  try {
    stage.show(await createImageBitmap(given));
  } catch {
    return say(`${given.name} is not an image that this browser can show.`, true);
  }
  file = given;
  $("invitation").hidden = true;
  choose(mode === "detect" ? "detect" : "whole");
}

function showContext() {
  $("amount").textContent = $("context").disabled ? "not in this model" : $("context").value;
}

$("choose").onclick = () => $("file").click();
$("file").onchange = () => open($("file").files[0]).then(() => ($("file").value = ""));
$("whole").onclick = $("detect").onclick = (event) => choose(event.target.id);
$("pattern").oninput = read;
$("context").oninput = () => {
  showContext();
  read();
};
$("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(text);
    say("Copied.");
  } catch {
    say(`This browser allows no copying here. The text is: ${text}`);
  }
};
document.addEventListener("paste", (event) => open(event.clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") open(event.dataTransfer.files[0]);
  });
}

const health = await (await fetch("health")).json();
Object.assign($("context"), { value: health.default_context ?? 0, disabled: health.default_context === null });
showContext();
