// The buttons that copy and download. They offer what is on show, and nothing older.

import { $ } from "./dom.js";
import { csvOf, jsonOf, save } from "./saving.js";
import { Channel } from "./server.js";
import { linesTable } from "./views.js";

const ENDINGS = { text: ".txt", markdown: ".md", csv: ".csv", json: ".json", pdf: "-searchable.pdf" };
const SHOWN = 2000; // milliseconds for which "Copied." stays

export const hintFor = ({ message }) => (/^image: page/.test(message) ? ". To work on a good page, untick “all pages”." : "");

export class Outputs {
  #offer = null;
  #timer;

  constructor() {
    for (const button of $("outputs").querySelectorAll("[value]")) button.onclick = () => this.#download(button.value);
    $("copy").onclick = () => this.#copy(this.#offer.view.text);
    $("copy-corrected").onclick = () => this.#copy(this.#offer.view.corrected);
  }

  // An offer has the `name` of the file and the `view`. That of a reading also has the `fields` of a
  // request for all that it stands for, the number of `pages` in that, and of `allPages`.
  offer(offer) {
    this.#offer = offer;
    if ($("saving").matches(".fault")) this.#say("");
    for (const button of $("outputs").querySelectorAll("button")) button.disabled = !offer;
    $("correction").hidden = !offer?.view.corrected;
    $("corrected").textContent = offer?.view.corrected ?? "";
  }

  async #download(kind) {
    let { name, view, fields, pages, allPages } = this.#offer;
    // A searchable PDF has all pages, and so all of them are read, if the server takes so many.
    if (kind === "pdf") [fields, pages] = [{ ...fields, box: null, page: allPages ? null : fields.page }, allPages || 1];
    const isOnShow = !fields || (pages === 1 && kind !== "markdown" && kind !== "pdf");
    try {
      const content = isOnShow ? contentOf(kind, view) : await this.#readAll(kind, fields, pages);
      if (content === null) return;
      save(name, ENDINGS[kind], content);
      this.#say("");
    } catch (error) {
      this.#say(error.message.replace(/^image/, () => name) + (pages > 1 && kind !== "pdf" ? hintFor(error) : ""), "fault");
    }
  }

  async #readAll(kind, fields, pages) {
    const report = (done) => this.#say(pages > 1 ? `Reading for the download: ${done} of ${pages} pages…` : "Reading…", "working");
    report(0);
    const format = kind === "csv" ? "json" : kind;
    const answer = await new Channel().post("page/download", { ...fields, format }, report);
    return answer && format === "json" ? contentOf(kind, { answer, table: linesTable(answer.pages) }) : answer;
  }

  async #copy(text) {
    try {
      await navigator.clipboard.writeText(text);
      this.#say("Copied.");
      this.#timer = setTimeout(() => this.#say(""), SHOWN);
    } catch {
      this.#say("This browser allows no copying here. Select the text, or download it.", "fault");
    }
  }

  #say(message, tone = "") {
    clearTimeout(this.#timer);
    Object.assign($("saving"), { textContent: message, className: `note ${tone}` });
  }
}

const contentOf = (kind, { text, table, answer }) => ({ text: () => `${text}\n`, csv: () => csvOf(...table), json: () => jsonOf(answer) })[kind]();
