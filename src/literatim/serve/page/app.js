// Holds the page's state, and ties its controls to the server and the picture.

import { $ } from "./dom.js";
import { save } from "./saving.js";
import { Refusal, cancel, get, post } from "./server.js";
import { Stage } from "./stage.js";
import { matchesView, readingView, verificationView } from "./views.js";

const PAUSE = 300; // milliseconds of quiet before typing or sliding is acted on

// For each mode: the route and its fields, or else what is still needed; and the answer's view.
const MODES = {
  read: {
    request: () => ["page/lines", { box: stage.box, context: $("context").disabled ? null : $("context").value }],
    view: readingView,
  },
  verify: {
    needs: [$("claim"), "Paste a text, to see where the image differs from it."],
    request: () => ["v1/verify", { text: $("claim").value, ignore_case: $("lenient").checked, ignore_punctuation: $("lenient").checked }],
    view: verificationView,
  },
  find: {
    needs: [$("pattern"), "Type a pattern, to see its matches."],
    request: () => ["v1/find", { pattern: $("pattern").value }],
    view: matchesView,
  },
};

const stage = new Stage($("picture"), { point, box: () => setMode("read") });
let [file, mode, result, timer, opened] = [null, "read", null, null, 0];
let [isShown, defaultContext] = [false, 0];

function say(message, tone = "") {
  Object.assign($("message"), { textContent: message, className: tone });
  $("result").ariaBusy = tone === "working";
}

// Whatever is shown can be copied and saved, and nothing else.
function show(view, message = view.message, tone = view?.tone) {
  result = view;
  const items = view?.items ?? [];
  items.forEach(({ node }, number) => {
    node.tabIndex = 0;
    node.onpointerenter = node.onfocus = () => point(number, false);
  });
  $("items").replaceChildren(...items.map(({ node }) => node));
  stage.mark(items, view?.words);
  enableOutputs();
  say(message, tone);
}

function enableOutputs() {
  for (const button of $("outputs").querySelectorAll("button")) button.disabled = !result?.text;
}

function point(number, reveals = true) {
  if (number === undefined && stage.isBoxing) return say("Drag across the text, to draw a box around it.");
  stage.highlight(number);
  [...$("items").children].forEach((node, at) => node.classList.toggle("active", at === number));
  const node = $("items").children[number];
  if (reveals) node?.scrollIntoView({ block: "nearest" });
}

function update({ delay = 0, isTyping = false } = {}) {
  clearTimeout(timer);
  if (!isShown) return;
  cancel();
  const [field, prompt] = MODES[mode].needs ?? [];
  if (field && !field.value.trim()) return show(null, prompt);
  result = null;
  enableOutputs();
  say("Reading…", "working");
  timer = setTimeout(ask, delay, isTyping);
}

async function ask(isTyping) {
  const [route, fields] = MODES[mode].request();
  try {
    const answer = await post(route, { image: file, page: $("page").value, effort: $("effort").value, ...fields });
    if (answer) show({ ...MODES[mode].view(answer), answer });
  } catch (error) {
    if (isTyping && error instanceof Refusal) show(null, "Not a whole pattern yet. Enter says why.");
    else show(null, error.message, "fault");
  }
}

function setMode(chosen) {
  mode = chosen;
  if (mode !== "read") stage.setBox(null);
  stage.isBoxing = false;
  Object.assign($("box"), { textContent: stage.box ? "Clear the box" : "Draw a box", ariaPressed: false });
  for (const button of $("modes").children) button.ariaPressed = button.value === mode;
  for (const part of document.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== mode;
  show(null, "");
  update();
}

function clearBox() {
  stage.setBox(null);
  setMode("read");
}

async function showPage(chosenMode) {
  clearTimeout(timer);
  isShown = false;
  stage.show(null);
  setMode(chosenMode);
  say("Opening…", "working");
  try {
    const image = await post("page/picture", { image: file, page: $("page").value });
    if (!image) return;
    stage.show(image);
    $("pages").textContent = $("page").max = image.pages;
    $("pager").hidden = image.pages < 2;
    isShown = true;
    update();
  } catch (error) {
    show(null, `${file.name}: ${error.message.replace(/^image: /, "")}`, "fault");
  }
  $("invitation").hidden = isShown;
  $("box").hidden = !isShown;
}

// Nothing that was set for the last image stays on for this one.
async function open(name, read, { claim = "", pattern = "", context = defaultContext } = {}) {
  const turn = ++opened;
  cancel();
  clearTimeout(timer);
  isShown = $("result").hidden = $("settings").hidden = false;
  $("pager").hidden = true;
  show(null, "Opening…", "working");
  const content = await read().catch(() => null); // our own copy, since the file may be moved
  if (turn !== opened) return;
  if (!content) return stage.show(null), show(null, `${name} could not be opened.`, "fault");
  file = new File([content], name);
  [$("claim").value, $("pattern").value, $("page").value] = [claim, pattern, 1];
  setContext(context);
  scrollTo(0, 0);
  await showPage(claim ? "verify" : pattern ? "find" : "read");
}

const openFile = (given) => given && open(given.name, () => given.arrayBuffer());

function setContext(value) {
  $("context").value = value;
  $("amount").textContent = $("context").disabled ? "not in this model" : Number(value).toFixed(2);
}

$("choose").onclick = () => $("file").click();
$("file").onchange = async () => (await openFile($("file").files[0]), ($("file").value = ""));
for (const button of $("examples").children) {
  button.onclick = () => open(button.value, async () => (await fetch(`page/examples/${button.value}`)).blob(), button.dataset);
}
for (const button of $("modes").children) {
  button.onclick = () => (setMode(button.value), MODES[mode].needs?.[0].focus());
}
for (const button of $("outputs").querySelectorAll("[value]")) button.onclick = () => save(file.name, button.value, result);
$("box").onclick = () => (stage.box ? clearBox() : ($("box").ariaPressed = stage.isBoxing = !stage.isBoxing));
$("page").onchange = () => $("page").reportValidity() && $("page").value && showPage(mode);
$("effort").onchange = $("lenient").onchange = () => update();
$("claim").oninput = () => update({ delay: PAUSE });
$("pattern").oninput = () => update({ delay: PAUSE, isTyping: true });
$("pattern").onkeydown = (event) => void (event.key === "Enter" && update());
$("context").oninput = () => (setContext($("context").value), update({ delay: PAUSE / 3 }));
$("copy").onclick = async () => {
  try {
    await navigator.clipboard.writeText(result.text);
    say("Copied.");
  } catch {
    say("This browser allows no copying here. Select the text, or download it.", "fault");
  }
};
document.addEventListener("keydown", (event) => event.key === "Escape" && (stage.box || stage.isBoxing) && clearBox());
document.addEventListener("paste", (event) => openFile(event.clipboardData.files[0]));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") openFile(event.dataTransfer.files[0]);
  });
}

const [health, efforts] = await Promise.all([get("health"), get("page/efforts")]);
for (const option of $("effort").options) {
  if (!efforts.includes(option.value)) Object.assign(option, { disabled: true, text: `${option.value} (run: literatim download ppocr)` });
}
$("context").disabled = health.default_context === null;
setContext((defaultContext = health.default_context ?? 0));
