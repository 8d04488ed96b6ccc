// Adding, correcting, forgetting and undoing, on the pages that list memories or decisions.

import { call, fetchElement, inTurn, post, undoBatch } from "./requests.js";
import { $, onKeys, toast } from "./shell.js";

/** For each step taken on this page, the request that takes it back. */
const undoings = [];

/** Send a decision, then show the page as it stands. Resolves to the error, if there was one. */
function act(send, done, takeBack = ({ batch_id }) => undoBatch(batch_id)) {
  return inTurn(async () => {
    try {
      const outcome = await send();
      const changed = outcome.decisions?.length !== 0;
      const undoable = changed && takeBack;
      if (undoable) undoings.push(() => takeBack(outcome));
      await refresh();
      const message = outcome.message || (changed ? done : "Nothing changed.");
      const { warnings = [], kept = [] } = outcome;
      toast([message, ...warnings].join(" "), { undo: undoable ? undo : undefined, lasting: warnings.length + kept.length > 0 });
    } catch (error) {
      if (error.status === 412) await refresh();
      toast(error.message, { failed: true });
      return error;
    }
  });
}

async function refresh() {
  const fresh = await fetchElement(location.href, "main");
  // Undoing a memory that was typed in leaves it without a page.
  if (!fresh) return location.assign("/memories");
  const id = document.activeElement.closest("[data-id]")?.dataset.id;
  $("main").replaceWith(fresh);
  ((id && $(`[data-id="${id}"] button`)) || fresh).focus({ preventScroll: true });
}

function undo() {
  if (undoings.length) act(undoings.pop(), "", null);
}

function openEditor(title, memory, send, message) {
  const dialog = $("#edit");
  const form = $("form", dialog);
  form.reset();
  $("h2", dialog).textContent = title;
  $(".error", dialog).textContent = "";
  if (memory) {
    if (![...form.scope.options].some(({ value }) => value === memory.scope)) form.scope.add(new Option(memory.scope));
    [form.text.value, form.scope.value] = [memory.text, memory.scope];
  }
  form.onsubmit = async (event) => {
    event.preventDefault();
    dialog.close();
    const error = await act(() => send({ text: form.text.value, scope: form.scope.value }), message);
    if (!error) return;
    $(".error", dialog).textContent = error.status === 412 ? await overtaken(memory) : error.message;
    dialog.showModal();
  };
  dialog.showModal();
}

/** Say what another tab has made of a memory. The owner has then seen it, so saving again goes through. */
async function overtaken(memory) {
  const now = await call(`/v1/memory/queue/${memory.id}`).catch(() => null);
  if (!now) return "Not saved: this memory has changed meanwhile.";
  memory.version = now.version;
  const state = ["approved", "corrected"].includes(now.status) ? `now reads “${now.correction ?? now.memory_text}” (${now.scope})` : "is no longer a memory";
  return `Not saved: meanwhile it ${state}. Save again to put your wording in its place.`;
}

const decide = ({ id, version }, action, body) => post(`/v1/memory/queue/${id}/${action}`, body, version);

const ACTIONS = {
  add: () => openEditor("Add a memory", null, (body) => post("/v1/memories", body), "Remembered."),
  correct: (memory) => openEditor("Correct this memory", memory, (body) => decide(memory, "correct", body), "Corrected."),
  approve: (memory) => act(() => decide(memory, "approve"), "Approved."),
  dismiss: (memory) => act(() => decide(memory, "dismiss"), "Dismissed."),
  reject: (memory) => act(() => decide(memory, "reject"), "Rejected."),
  forget: ({ id, version }) => act(() => post(`/v1/memories/${id}/forget`, undefined, version), "Forgotten."),
  confirm: ({ id }) => act(() => post(`/v1/memories/${id}/confirm`), "Confirmed.", (memory) => decide(memory, "undo")),
  undo: (_, { batch, only }) => act(() => undoBatch(batch, only), "", null),
};

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do]");
  if (button && detail < 2) ACTIONS[button.dataset.do](button.closest("[data-id]")?.dataset, button.dataset);
});

addEventListener("submit", (event) => {
  const { source } = event.target.dataset;
  if (!source) return;
  event.preventDefault();
  act(() => post(`/v1/sources/${source}/move`, { path: event.target.path.value }), "Moved. The next sync reads it there.", null);
});

onKeys({ u: undo });
