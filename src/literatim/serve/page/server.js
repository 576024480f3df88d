// Talks to the server, one request at a time: a new one ends the one before.

let current = new AbortController();

export class Refusal extends Error {}

export function cancel() {
  current.abort();
  current = new AbortController();
  return current.signal;
}

// Resolves to the answer, or to null if a later request has taken its place.
export async function post(route, fields) {
  const [signal, body] = [cancel(), new FormData()];
  for (const [name, value] of Object.entries(fields)) if (value != null) body.append(name, value);
  let response, answer;
  try {
    response = await fetch(route, { method: "POST", body, signal });
    answer = await response.json();
  } catch {
    if (!signal.aborted) throw new Error("The server did not answer. Is it still running?");
  }
  if (signal.aborted) return null;
  if (!response.ok) throw new (response.status === 422 ? Refusal : Error)(answer.error);
  return answer;
}

export const get = async (route) => (await fetch(route)).json();
