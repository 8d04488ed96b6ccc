// Deciding. A card changes at the key press, and changes back if the server refuses.

import { openBulk } from "./bulk.js";
import { dropChoice, keepChoice, restoreChoice } from "./choices.js";
import { cardOf, cards, current, inView, isPending, move, record, select, show, summarise } from "./deck.js";
import { fetchElement, inTurn, post, undoBatch } from "./requests.js";
import { $, onKeys, singleKeys, toast } from "./shell.js";

const STATUS = {
  approve: "approved", correct: "corrected", dismiss: "dismissed", reject: "rejected",
  same: "folded", replace: "approved", "keep-both": "approved", pick: "approved",
};

/** What can be undone, oldest first. A step gets its `batch` once the server has stored it. */
const steps = [];

function decide(card, action, body, { label = body?.scope === "private" ? "Private" : undefined, text = body?.text } = {}) {
  const status = STATUS[action];
  const step = { cards: [card], status, before: card.dataset.status, count: Number(isPending(card)) };
  show(card, status, text, label);
  begin(step, `${$(".verdict .badge", card).textContent}: ${text ?? card.dataset.text}`);
  select(card, { focus: false });
  move(1);
  inTurn(async () => {
    try {
      const outcome = await post(`/v1/memory/queue/${card.dataset.id}/${action}`, body, card.dataset.version);
      step.batch = outcome.batch_id;
      if (steps.includes(step)) dropChoice(card.dataset.id);
      if (outcome.warnings.length) toast(outcome.warnings.join(" "), { undo: () => undo(step), lasting: true });
    } catch (error) {
      takeBack(step);
      const changed = error.status === 412 || error.status === 404;
      // The current card stays where it is: the next key press is meant for it.
      if (changed) await reload(card);
      const kept = body?.text ? " Your wording is still in its editor." : "";
      toast(changed ? `That card had changed meanwhile, so nothing was decided.${kept}` : `Not saved. ${error.message}`, { failed: true });
    }
  });
}

function begin(step, message) {
  steps.push(step);
  record(step.status, step.count, Math.min(step.cards.length, step.count));
  toast(message, { undo: () => undo(step) });
}

function takeBack(step) {
  if (!steps.includes(step)) return;
  steps.splice(steps.indexOf(step), 1);
  for (const card of step.cards) reopen(card, step.before);
  record(step.status, -step.count, -Math.min(step.cards.length, step.count));
}

/** Show a card as it was before a decision, with the scope and wording that had been chosen on it. */
function reopen(card, status = "pending") {
  show(card, status);
  keepChoice(card);
  restoreChoice(card);
}

function undo(step = steps.at(-1)) {
  if (!steps.includes(step)) return toast("Nothing to undo on this page. The audit trail has earlier decisions.");
  takeBack(step);
  if (step.cards.length) select(step.cards[0]);
  inTurn(async () => {
    if (!step.batch) return;
    try {
      const { message, kept } = await undoBatch(step.batch);
      toast(message, { lasting: kept.length > 0 });
      const here = kept.map(cardOf).filter(Boolean);
      record(null, kept.length - here.length, 0);
      for (const card of here) await reload(card);
    } catch (error) {
      for (const card of step.cards) show(card, step.status);
      begin(step, "");
      toast(`Not undone. ${error.message}`, { failed: true });
    }
  });
}

/** Undo what was decided on this one card, even if a bulk step took it with others. */
function undoCard(card) {
  const step = steps.findLast((step) => step.cards.includes(card));
  if (step && step.count <= 1) return undo(step);
  inTurn(async () => {
    try {
      const { id, version } = card.dataset;
      const { message } = await (step ? undoBatch(step.batch, id) : post(`/v1/memory/queue/${id}/undo`, undefined, version));
      if (step) {
        Object.assign(step, { cards: step.cards.filter((other) => other !== card), count: step.count - 1 });
        reopen(card);
        record(step.status, -1);
      }
      toast(message);
    } catch (error) {
      toast(error.message, { failed: true });
    }
    const fresh = await reload(card);
    if (isPending(fresh)) select(fresh);
  });
}

async function reload(card) {
  const fresh = await fetchElement(`/cards/${card.dataset.id}`, ".card");
  // A card that is gone stays on the page while it holds something typed.
  if (!fresh && $("textarea", card).value.trim() !== card.dataset.text) return card;
  const wasCurrent = card === current();
  if (fresh) card.replaceWith(fresh);
  else card.remove();
  if (fresh) restoreChoice(fresh);
  if (wasCurrent) select(isPending(fresh) ? fresh : cards().find(isPending));
  record(null, isPending(card) - isPending(fresh));
  return fresh;
}

function approve(card) {
  if ($(".editor", card).hidden) return decide(card, "approve", { scope: $(".scope", card).value });
  if ($("textarea", card).value.trim() === card.dataset.text) edit(card);
  else $(".editor", card).requestSubmit();
}

function approvePrivately(card) {
  $(".scope", card).value = "private";
  keepChoice(card);
  if ($(".editor", card).hidden) approve(card);
  else $(".editor", card).requestSubmit();
}

function edit(card, text = $("textarea", card).value) {
  $(".editor", card).hidden = false;
  const field = $("textarea", card);
  field.value = text;
  field.focus();
  field.setSelectionRange(text.length, text.length);
  keepChoice(card);
}

function cancel(card) {
  $("textarea", card).value = card.dataset.text;
  reopen(card, card.dataset.status);
  card.focus({ preventScroll: true });
}

/** Spell out which reading of a name is meant, in place of any chosen before, and leave the wording open to change. */
function chooseReading(card, button) {
  const spell = ({ dataset: { name, reading } }) => (reading.includes(name) ? reading : `${name} (${reading})`);
  const text = $("textarea", card).value;
  const spellings = [...button.parentElement.querySelectorAll("[data-reading]")].map(spell).sort((a, b) => b.length - a.length);
  const old = [...spellings, button.dataset.name].find((words) => text.includes(words));
  edit(card, old ? text.replace(old, () => spell(button)) : `${text} ${spell(button)}`);
}

function switchScope(card) {
  const scope = $(".scope", card);
  if (scope.disabled) return;
  scope.selectedIndex = (scope.selectedIndex + 1) % scope.length;
  keepChoice(card);
  toast(`Scope: ${scope.value}`);
}

/** Answer how a card stands to the close memory that is ticked. */
function relate(card, button, action, label) {
  if (!button) return;
  if ($("textarea", card).value.trim() !== card.dataset.text) return toast("Save or cancel your wording first.");
  const [memory, scope] = [$(".close :checked", card)?.value, $(".scope", card).value];
  if (action === "same" && scope !== card.dataset.scope) return toast("That memory keeps its own scope. Choose “Replaces it”, or set the scope back.");
  // A card that would replace several memories replaces them all, unless another is ticked.
  const isDefault = memory === $(".close input", card)?.value;
  const body = { same: { memory }, replace: { scope, ...(!isDefault && { memory }) }, "keep-both": { scope } }[action];
  decide(card, action, body, { label });
}

const ON_CARD = {
  same: (card) => relate(card, $("[data-do=same]", card), "same", "The same"),
  replace: (card) => relate(card, $("[data-do=replace]", card), "replace", "Replaces"),
  both: (card) => relate(card, $("[data-do=both]", card), "keep-both", "Both kept"),
  pick: (card, { dataset: { memory, text } }) => decide(card, "pick", { memory }, { label: "Kept", text }),
  approve,
  private: approvePrivately,
  dismiss: (card) => decide(card, "dismiss"),
  reject: (card) => decide(card, "reject"),
  correct: (card) => edit(card),
  reading: chooseReading,
  cancel,
};

const onCurrent = (action) => () => {
  const card = inView();
  if (card) action(card);
};
const numbered = (index) => onCurrent((card) => card.querySelectorAll("[data-numbered]:not([hidden])")[index]?.click());

onKeys({
  a: onCurrent(ON_CARD.approve),
  d: onCurrent(ON_CARD.dismiss),
  p: onCurrent(ON_CARD.private),
  r: onCurrent(ON_CARD.reject),
  c: onCurrent(ON_CARD.correct),
  e: onCurrent(ON_CARD.same),
  l: onCurrent(ON_CARD.replace),
  b: onCurrent(ON_CARD.both),
  w: onCurrent(switchScope),
  o: onCurrent((card) => $(".source a", card).click()),
  j: () => move(1),
  s: () => move(1),
  k: () => move(-1),
  u: () => undo(),
  "?": () => $("#keys").showModal(),
  ...Object.fromEntries(Array.from({ length: 9 }, (_, index) => [index + 1, numbered(index)])),
});

addEventListener("click", ({ target, detail }) => {
  const button = target.closest("[data-do], [data-bulk]");
  const card = target.closest(".card");
  // The second click of a double click would land on the card that has just moved into place.
  if (!button || detail > 1) return;
  if (button.dataset.bulk) openBulk(button, bulkDecided);
  else if (button.dataset.do === "keys") $("#keys").showModal();
  else if (button.dataset.do === "undo") undoCard(card);
  else if (isPending(card) || card?.matches(".overtaken")) ON_CARD[button.dataset.do](card, button);
});

function bulkDecided(action, { decisions: all, batch_id, warnings }, ids) {
  // A newer memory may be approved again in the same step, to stay above a card that it outdates.
  const decisions = all.filter(({ candidate_id }) => ids.has(candidate_id));
  const status = STATUS[action];
  const here = decisions.map(({ candidate_id, scope }) => [cardOf(candidate_id), scope]).filter(([card]) => card);
  for (const [card, scope] of here) show(card, status, undefined, action === "approve" && scope === "private" ? "Private" : undefined);
  for (const { candidate_id } of decisions) dropChoice(candidate_id);
  const step = { cards: here.map(([card]) => card), status, count: decisions.length, batch: batch_id };
  begin(step, `${step.count.toLocaleString("en")} ${status}.`);
  if (warnings.length) toast(`${step.count.toLocaleString("en")} ${status}. ${warnings.slice(0, 3).join(" ")}`, { undo: () => undo(step), lasting: true });
  select(cards().find(isPending));
}

addEventListener("submit", (event) => {
  const card = event.target.closest(".card");
  if (!card) return;
  event.preventDefault();
  const [text, scope] = [$("textarea", card).value.trim(), $(".scope", card).value];
  if (text === card.dataset.text) decide(card, "approve", { scope });
  else decide(card, "correct", { text, scope });
});

addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key === "Escape" && !isComposing && target.closest(".editor")) cancel(target.closest(".card"));
});

addEventListener("focusin", ({ target }) => {
  const card = target.closest?.(".card");
  if (isPending(card)) select(card, { focus: false });
});

Object.assign($("#keys-on"), { checked: singleKeys.on, onchange: ({ target }) => (singleKeys.on = target.checked) });
cards().forEach(restoreChoice);
select(cards().find(isPending), { focus: false });
summarise();
