// The buttons that copy and download. They offer what is on show, and nothing older.

import { $ } from "./dom.js";
import { csvOf, jsonOf, save } from "./saving.js";
import { Channel } from "./server.js";
import { linesTable } from "./views.js";

const ENDINGS = { text: ".txt", markdown: ".md", csv: ".csv", json: ".json", pdf: "-searchable.pdf" };
const SHOWN = 2000; // milliseconds for which "Copied." stays

export class Outputs {
  #channel = new Channel();
  #offer = null;
  #timer;

  constructor() {
    for (const button of $("outputs").querySelectorAll("[value]")) button.onclick = () => this.#download(button.value);
    $("copy").onclick = () => this.#copy(this.#offer.view.text);
    $("copy-corrected").onclick = () => this.#copy(this.#offer.view.corrected);
  }

  // An offer has the `name` of the file and the `view`. That of a reading also has the `fields` of a
  // request for all that it stands for, and the number of `pages` in that.
  offer(offer) {
    this.#offer = offer;
    for (const button of $("outputs").querySelectorAll("button")) button.disabled = !offer;
    $("correction").hidden = !offer?.view.corrected;
    $("corrected").textContent = offer?.view.corrected ?? "";
  }

  cancel() {
    this.#channel.cancel();
    this.#say("");
  }

  async #download(kind) {
    const { name, view, fields, pages } = this.#offer;
    const isOnShow = !fields || (pages === 1 && kind !== "markdown" && kind !== "pdf");
    try {
      const content = isOnShow ? contentOf(kind, view) : await this.#readAll(kind, fields, pages);
      if (content === null) return;
      save(name, ENDINGS[kind], content);
      this.#say("");
    } catch (error) {
      this.#say(error.message.replace(/^image/, name), "fault");
    }
  }

  async #readAll(kind, fields, pages) {
    const report = (done) => this.#say(pages > 1 ? `Reading for the download: ${done} of ${pages} pages…` : "Reading…", "working");
    report(0);
    const format = kind === "csv" ? "json" : kind;
    const request = { ...fields, format, box: kind === "pdf" ? null : fields.box };
    const answer = await this.#channel.post("page/download", request, report);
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
