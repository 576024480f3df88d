// Takes what is dropped on the page or pasted into it.

// The listener has files(list), and text(string), which says whether it has a use for the text.
export function watchInputs(listener) {
  document.addEventListener("paste", (event) => {
    const { files } = event.clipboardData;
    const text = event.clipboardData.getData("text/plain");
    // A spreadsheet adds a picture of the copied cells, and a file manager adds the file's name.
    const isText = text.trim() && ![...files].some(({ name }) => text.includes(name));
    if (isText && event.target.matches?.("textarea, input:not([type]), input[type=number]")) return;
    if (isText && listener.text(text)) return event.preventDefault();
    if (!files.length) return;
    event.preventDefault();
    listener.files(files);
  });
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") listener.files(event.dataTransfer.files);
    });
  }
}
