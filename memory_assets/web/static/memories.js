// Adding, correcting, forgetting and undoing, on the pages that list memories or decisions.

import { fetchElement, inTurn, post, undoBatch } from "./requests.js";
import { $, onKeys, toast } from "./shell.js";

const batches = [];

/** Send a decision, then show the page as it stands. Resolves to the error, if there was one. */
function act(send, message, { undoable = true } = {}) {
  return inTurn(async () => {
    try {
      const { batch_id, decisions } = await send();
      const changed = decisions?.length !== 0;
      if (undoable && changed) batches.push(batch_id);
      await refresh();
      toast(changed ? message : "Nothing changed.", { undo: undoable && changed ? undo : undefined });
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
  const batch = batches.pop();
  if (batch) act(() => undoBatch(batch), "Undone.", { undoable: false });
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
    if (!error || error.status === 412) return;
    $(".error", dialog).textContent = error.message;
    dialog.showModal();
  };
  dialog.showModal();
}

const decide = ({ id, version }, action, body) => post(`/v1/memory/queue/${id}/${action}`, body, version);

const ACTIONS = {
  add: () => openEditor("Add a memory", null, (body) => post("/v1/memories", body), "Remembered."),
  correct: (memory) => openEditor("Correct this memory", memory, (body) => decide(memory, "correct", body), "Corrected."),
  approve: (memory) => act(() => decide(memory, "approve"), "Approved."),
  reject: (memory) => act(() => decide(memory, "reject"), "Rejected."),
  forget: ({ id, version }) => act(() => post(`/v1/memories/${id}/forget`, undefined, version), "Forgotten."),
  confirm: ({ id }) => act(() => post(`/v1/memories/${id}/confirm`), "Confirmed.", { undoable: false }),
  undo: (_, { batch }) => act(() => undoBatch(batch), "Undone.", { undoable: false }),
};

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do]");
  if (button && detail < 2) ACTIONS[button.dataset.do](button.closest("[data-id]")?.dataset, button.dataset);
});

onKeys({ u: undo });
