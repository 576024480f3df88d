// Talks to the server.

const POLL = 400; // milliseconds between two questions about the progress

export const get = async (route) => (await fetch(route)).json();

// Carries one request at a time: a new one ends the one before.
export class Channel {
  #current = new AbortController();

  cancel() {
    this.#current.abort();
    this.#current = new AbortController();
  }

  // Resolves to the answer, as JSON or else as a blob; or to null, if a later request has taken its place.
  // `onProgress` is told how many pages are done.
  async post(route, fields, onProgress) {
    this.cancel();
    const [{ signal }, body] = [this.#current, new FormData()];
    const ticket = onProgress && crypto.getRandomValues(new Uint32Array(4)).join("-");
    for (const [name, value] of Object.entries({ ...fields, ticket })) if (value != null) body.append(name, value);
    let isWaiting = true;
    const poll = async () => {
      const done = await get(`page/progress/${ticket}`).catch(() => 0);
      if (done && isWaiting && !signal.aborted) onProgress(done);
    };
    const timer = ticket && setInterval(poll, POLL);
    try {
      const answer = await answerOf(fetch(route, { method: "POST", body, signal }), fields.format);
      return signal.aborted ? null : answer;
    } catch (error) {
      if (signal.aborted) return null;
      throw error;
    } finally {
      isWaiting = false;
      clearInterval(timer);
    }
  }
}

async function answerOf(request, format = "json") {
  const response = await request.catch(() => {
    throw new Error("The server did not answer. Is it still running?");
  });
  if (response.ok && format !== "json") return response.blob();
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  const status = `${response.status} ${response.statusText}`.trim();
  throw new Error(answer?.error ?? `The server, or a proxy before it, gave an unexpected answer (${status}).`);
}
