// Talking to the REST API. Decisions go out one at a time, in the order that they were made.

let tail = Promise.resolve();
let unanswered = 0;

export async function call(path, { method = "GET", body, version } = {}) {
  const headers = { "Content-Type": "application/json" };
  if (version) headers["If-Match"] = `"${version}"`;
  const response = await fetch(path, { method, headers, body: body && JSON.stringify(body) }).catch(() => {
    throw new Error("The server does not answer. Is `memory serve` still running?");
  });
  if (response.ok) return response.json();
  const { error, remedy } = await response.json().catch(() => ({ error: `The server failed (${response.status}).` }));
  throw Object.assign(new Error(`${error} ${remedy ?? ""}`.trim()), { status: response.status });
}

export const post = (path, body, version) => call(path, { method: "POST", body, version });

export const undoBatch = (id, only) => post(`/v1/memory/batches/${id}/undo${only ? `?candidate=${only}` : ""}`);

/** Run `work` once everything before it has been answered. */
export function inTurn(work) {
  document.body.dataset.unanswered = ++unanswered;
  const result = tail.then(work).finally(() => (document.body.dataset.unanswered = --unanswered));
  tail = result.catch(() => {});
  return result;
}

/** An element of a page as the server renders it now, or null if that page is gone. */
export async function fetchElement(path, selector) {
  const response = await fetch(path);
  return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html").querySelector(selector) : null;
}

addEventListener("beforeunload", (event) => unanswered && event.preventDefault());

// A link followed right after a key press waits for that decision, so that the next page shows it.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (!link || !unanswered || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  tail.then(() => location.assign(link.href));
});
