// Holds the page's state, and ties its controls to the server and the picture.

import { $ } from "./dom.js";
import { EXAMPLES } from "./examples.js";
import { clamp } from "./geometry.js";
import { watchInputs } from "./inputs.js";
import { Outputs, hintFor } from "./outputs.js";
import { Channel, get } from "./server.js";
import { Stage } from "./stage.js";
import { matchesView, readingView, verificationView } from "./views.js";

const PAUSE = 300; // milliseconds of quiet before typing or sliding is acted on
const ZOOM_STEP = 1.5;

// For each mode: what it still needs, its route with the fields, and the answer's view.
const MODES = {
  read: {
    request: () => ["page/lines", { ...contextField(), page: shownPage }],
    view: readingView,
  },
  verify: {
    lacks: () => !$("claim").value.trim() && "Paste a text, to see where the image differs from it.",
    request: () => ["page/verify", { text: $("claim").value, lenient: $("lenient").checked, complete: $("complete").checked }],
    view: verificationView,
  },
  find: {
    lacks: () => !$("code").value && !$("pattern").value.trim() && "Type a pattern or choose a code, to see its matches.",
    request: () => ["page/find", $("code").value ? { code: $("code").value } : { pattern: $("pattern").value }],
    view: matchesView,
  },
};

const stage = new Stage($("picture"), { point: (number) => point(number, "list"), box: boxChanged });
const [outputs, answers, pictures] = [new Outputs(), new Channel(), new Channel()];
let [file, mode, items, timer, opened] = [null, "read", [], null, 0];
let [shownPage, askedPage, pageCount, maxPages, defaultContext] = [0, 0, 0, 1, 0]; // no pages while no file is open

const contextField = () => ({ context: $("context").disabled ? null : $("context").value });

// What is worked on: a box, the page on show, or all pages.
function scope() {
  const isAll = pageCount > 1 && $("all").checked && !stage.box;
  const fields = { image: file, effort: $("effort").value, page: isAll || pageCount === 1 ? null : shownPage, box: stage.box };
  const here = stage.box ? " in the box" : pageCount > 1 ? ` on page ${shownPage}` : "";
  return { fields, pages: isAll ? pageCount : 1, here, where: isAll ? ` in the ${pageCount} pages` : here };
}

function say(message, tone = "") {
  Object.assign($("message"), { textContent: message, className: tone });
  $("result").ariaBusy = tone === "working";
}

function show(view, message = view.message, tone = view?.tone) {
  items = view?.items ?? [];
  items.forEach(({ node }, number) => {
    node.tabIndex = 0;
    node.onpointerenter = () => point(number);
    node.onfocus = node.onclick = () => point(number, "picture");
  });
  $("items").replaceChildren(...items.map(({ node }) => node));
  $("remarks").textContent = view?.remarks ?? "";
  stage.mark(items, shownPage, view?.words);
  outputs.offer(null);
  say(message, tone);
}

// Highlights a result, and brings it into view in the "list" or in the "picture".
async function point(number, reveal) {
  if (number === undefined && stage.isBoxing) return;
  items.forEach(({ node }, at) => node.classList.toggle("active", at === number));
  const item = items[number];
  if (reveal === "picture" && item.polygon && item.page !== shownPage) await turnTo(item.page);
  stage.highlight(number, reveal === "picture");
  if (reveal === "list") item?.node.scrollIntoView({ block: "nearest" });
}

function update({ delay = 0, isTyping = false } = {}) {
  clearTimeout(timer);
  if (!pageCount) return;
  answers.cancel();
  $("copy").textContent = mode === "read" && scope().pages > 1 ? "Copy this page" : "Copy";
  $("download").textContent = scope().pages > 1 ? "Download all pages" : "Download";
  const prompt = MODES[mode].lacks?.();
  if (prompt) return show(null, prompt);
  outputs.offer(null);
  say("Reading…", "working");
  timer = setTimeout(ask, delay, isTyping);
}

async function ask(isTyping) {
  const [[route, own], { fields, pages, here, where }] = [MODES[mode].request(), scope()];
  const report = mode !== "read" && pages > 1 ? (done) => say(`Reading: ${done} of ${pages} pages…`, "working") : null;
  try {
    const answer = await answers.post(route, { ...fields, ...own }, report);
    if (!answer) return;
    const view = { answer, ...MODES[mode].view(answer, mode === "read" ? here : where, pageCount > 1) };
    show(view);
    const all = mode === "read" ? { fields: { ...fields, ...contextField() }, pages, allPages: pageCount <= maxPages && pageCount } : {};
    if (view.text || all.pages > 1) outputs.offer({ name: file.name, view, ...all });
    if (stage.box) (items[0]?.node ?? $("message")).scrollIntoView({ block: "nearest" });
  } catch (error) {
    const isUnfinished = isTyping && error.message.startsWith("the pattern is invalid");
    if (isUnfinished) show(null, "Not a whole pattern yet. Enter says why.");
    else show(null, inPlainWords(error) + (pages > 1 && mode !== "read" ? hintFor(error) : ""), "fault");
  }
}

// The server names its fields, and the user knows a file's name and the labels.
function inPlainWords({ message }) {
  if (message.startsWith("image: ")) return message.replace("image", () => file.name);
  const plain = message.replace(/^(\w+): String should have at most (\d+)/, "the $1 is too long; the limit is $2");
  return plain[0].toUpperCase() + plain.slice(1);
}

function setMode(chosen) {
  mode = chosen;
  for (const button of $("modes").children) button.ariaPressed = button.value === mode;
  for (const part of document.querySelectorAll("[data-mode]")) part.hidden = part.dataset.mode !== mode;
  $("typed").hidden = Boolean($("code").value);
  show(null, "");
  update();
}

function boxChanged() {
  $("notice").textContent = "";
  $("unbox").hidden = !stage.box;
  update();
}

function setBoxing(isOn) {
  $("box").ariaPressed = stage.isBoxing = isOn;
}

function clearBox() {
  stage.setBox(null);
  setBoxing(false);
  boxChanged();
}

// A result that covers all pages stays. Any other is worked out anew.
async function turnTo(number) {
  const isKept = mode !== "read" && scope().pages > 1;
  $("page").value = askedPage = number;
  if (stage.box) $("notice").textContent = `The box on page ${shownPage} was cleared.`;
  let image;
  try {
    image = await pictures.post("page/picture", { image: file, page: number });
    if (!image) return;
  } catch (error) {
    answers.cancel();
    stage.show(null);
    if (pageCount) shownPage = number;
    return show(null, inPlainWords(error), "fault");
  }
  [shownPage, pageCount] = [number, image.pages];
  stage.show(image);
  showPager();
  if (isKept && !$("message").matches(".fault")) stage.mark(items, shownPage);
  else show(null, ""), update();
}

function showPager() {
  $("invitation").hidden = pageCount > 0;
  $("tools").hidden = !pageCount;
  $("unbox").hidden = true;
  $("pager").hidden = $("scope").hidden = pageCount < 2;
  $("pages").textContent = $("page").max = pageCount;
  $("page").value = shownPage;
  $("all").disabled = pageCount > maxPages;
  if ($("all").disabled) $("all").checked = false;
  $("limit").textContent = $("all").disabled ? `(up to ${maxPages})` : "";
}

// The mode and what was typed stay for the next file. An example brings its own.
async function open(name, read, example) {
  const turn = ++opened;
  for (const each of [answers, pictures]) each.cancel();
  clearTimeout(timer);
  [shownPage, pageCount, $("all").checked] = [0, 0, true];
  $("result").hidden = $("settings").hidden = false;
  if (example) {
    [$("claim").value, $("pattern").value, $("code").value] = [example.claim ?? "", example.pattern ?? "", ""];
    $("complete").checked = $("lenient").checked = false;
    setContext(example.context ?? defaultContext);
  }
  setMode(!example ? mode : example.claim ? "verify" : example.pattern ? "find" : "read");
  stage.show(null);
  setBoxing(false);
  showPager();
  say("Opening…", "working");
  const content = await read().catch(() => null); // our own copy, since the file may be moved
  if (turn !== opened) return;
  if (!content) return show(null, `${name} could not be opened.`, "fault");
  file = new File([content], name);
  scrollTo(0, 0);
  await turnTo(1);
}

async function openFiles([first, ...others]) {
  if (!first) return;
  $("notice").textContent = others.length ? `One file at a time: ${first.name} is open, and the rest were left out.` : "";
  await open(first.name, () => first.arrayBuffer());
}

function takeText(text) {
  if (!pageCount) return false;
  setMode("verify");
  $("claim").select();
  document.execCommand("insertText", false, text); // unlike setting the value, this can be undone
  return true;
}

function setContext(value) {
  $("context").value = value;
  $("amount").textContent = $("context").disabled ? "not in this model" : Number(value).toFixed(2);
}

watchInputs({ files: openFiles, text: takeText });
$("choose").onclick = () => $("file").click();
$("file").onchange = async () => (await openFiles($("file").files), ($("file").value = ""));
for (const button of $("examples").children) {
  const read = async () => (await fetch(`page/examples/${button.value}`)).blob();
  button.onclick = () => (($("notice").textContent = ""), open(button.value, read, EXAMPLES[button.value]));
}
for (const button of $("modes").children) {
  button.onclick = () => (setMode(button.value), $({ verify: "claim", find: "pattern" }[mode])?.focus());
}
$("box").onclick = () => setBoxing(!stage.isBoxing);
$("unbox").onclick = clearBox;
$("zoom-in").onclick = () => stage.zoom.by(ZOOM_STEP);
$("zoom-out").onclick = () => stage.zoom.by(1 / ZOOM_STEP);
$("page").onchange = () => turnTo(clamp(Math.round($("page").value) || shownPage, 1, pageCount));
$("previous").onclick = () => askedPage > 1 && turnTo(askedPage - 1);
$("next").onclick = () => askedPage < pageCount && turnTo(askedPage + 1);
for (const id of ["effort", "lenient", "complete", "all"]) $(id).onchange = () => update();
$("code").onchange = () => setMode("find");
$("claim").oninput = () => update({ delay: PAUSE });
$("pattern").oninput = () => update({ delay: PAUSE, isTyping: true });
$("pattern").onkeydown = (event) => void (event.key === "Enter" && update());
$("context").oninput = () => (setContext($("context").value), update({ delay: PAUSE / 3 }));
document.addEventListener("keydown", (event) => event.key === "Escape" && (stage.box || stage.isBoxing) && clearBox());
// On a narrow screen the picture sticks to the top, and nothing may be scrolled to beneath it.
new ResizeObserver(() => document.documentElement.style.setProperty("--picture", `${$("image").offsetHeight}px`)).observe($("image"));

const [health, settings] = await Promise.all([get("health"), get("page/settings")]);
if (!settings.hasBest) Object.assign($("effort").options[2], { disabled: true, text: "best (run: literatim download ppocr)" });
maxPages = settings.maxPages;
$("context").disabled = health.default_context === null;
setContext((defaultContext = health.default_context ?? 0));
